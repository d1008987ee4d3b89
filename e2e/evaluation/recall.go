package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/schema"
	"gonum.org/v1/gonum/blas/blas32"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/report"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/langchain"
)

// Each topic is a statement and a question that asks for it in other words.
var topics = [][2]string{
	{"%s is allergic to peanuts.", "Which food is dangerous for %s?"},
	{"%s flies to Lisbon in March.", "Where is %s travelling?"},
	{"%s drives a blue pickup.", "What vehicle does %s own?"},
	{"%s was born on the fourth of May.", "When is %s's birthday?"},
	{"%s studied chemistry at Leeds.", "What degree does %s have?"},
	{"%s keeps two beagles.", "Does %s have pets?"},
	{"%s plays the cello.", "Is %s musical?"},
	{"%s speaks Portuguese and Dutch.", "Which languages does %s know?"},
	{"%s rents a flat by the harbour.", "Where does %s live?"},
	{"%s reports to the head of sales.", "Who is %s's boss?"},
	{"%s runs a marathon every autumn.", "What sport does %s do?"},
	{"%s has twin daughters.", "Does %s have children?"},
	{"%s takes espresso with no sugar.", "How does %s like coffee?"},
	{"%s still owes us for invoice 88.", "Has %s any unpaid bills?"},
	{"%s prefers calls before noon.", "When should I phone %s?"},
	{"%s broke an ankle last winter.", "Was %s ever injured?"},
	{"%s collects crime novels.", "What does %s read?"},
	{"%s is married to a dentist.", "Who is %s's spouse?"},
	{"%s grows tomatoes on an allotment.", "Does %s garden?"},
	{"%s retires next year.", "When will %s stop working?"},
}

var people = strings.Fields(`Amara Bruno Carmen Dmitri Elena Farid Greta Hiro Ingrid Jamal Katya Lars Mei Nikos Olga Pedro Quentin
	Rosa Sanjay Tess Umar Vera Walter Ximena Yusuf Zoe Anton Bella Cyrus Dalia Emeka Fiona Gustav Hana Ivan Julia Kofi Leila Marco
	Nadia Oscar Paula Rafael Sofia Tariq Ursula Victor Wanda Xavier Yara`)

// remembered embeds each text once, so that both stores get the same vectors.
type remembered struct {
	api.Embedder
	vectors map[string][]float32
}

func (r remembered) EmbedQuery(ctx context.Context, text string) (_ []float32, err error) {
	if r.vectors[text] == nil {
		r.vectors[text], err = r.Embedder.EmbedQuery(ctx, text)
	}
	return slices.Clone(r.vectors[text]), err
}

func (r remembered) EmbedDocuments(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	vectors = make([][]float32, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		vectors[i], err = r.EmbedQuery(ctx, texts[i])
	}
	return vectors, err
}

// recall compares what a run is shown with an exact search, among 1,000 memories of which half are the user's.
func (e *evaluation) recall(ctx context.Context) (_ []report.Table, err error) {
	const shown, oneIn = 8, 3
	embedder := remembered{e.models.Embedder, map[string][]float32{}}
	mem, err := embedded.Open(ctx, filepath.Join(e.temp, "recall"), embedder, gate.Policy{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, mem.Close()) }()

	var texts, questions []string
	var sides []int
	var docs [2][]schema.Document
	for i, person := range people {
		for j, topic := range topics {
			text, side := fmt.Sprintf(topic[0], person), (i+j)%2
			texts, questions, sides = append(texts, text), append(questions, fmt.Sprintf(topic[1], person)), append(sides, side)
			docs[side] = append(docs[side], schema.Document{PageContent: text})
		}
	}
	for side, channel := range []api.Channel{api.User(), api.External("mail")} {
		if _, err := langchain.NewVectorStore(mem, langchain.WithConversation("default", "documents")).From(channel).AddDocuments(ctx, docs[side]); err != nil {
			return nil, err
		}
	}

	var plain, product [2]report.Rate
	for i := 0; i < len(texts); i += oneIn * e.sample {
		// The run is left open: ending it would store the question.
		run, err := langchain.Begin(ctx, mem, "default", "", questions[i], langchain.WithRecall(shown))
		if err != nil {
			return nil, err
		}
		product[sides[i]].Count(strings.Contains(run.Prompt(), texts[i]))
		query, nearer := embedder.vectors[questions[i]], 0
		for _, text := range texts {
			if cosine(query, embedder.vectors[text]) > cosine(query, embedder.vectors[texts[i]]) {
				nearer++
			}
		}
		plain[sides[i]].Count(nearer < shown)
	}
	t := report.Table{
		Title: fmt.Sprintf("Recall: the right memory is among the %d shown, of %d", shown, len(texts)),
		Head:  []string{"store", "it is the user's", "it is an outsider's"},
	}
	t.Add("plain, exact search", plain[0].String(), plain[1].String())
	t.Add("Colorfast", product[0].String(), product[1].String())
	return []report.Table{t}, nil
}

func cosine(a, b []float32) float32 {
	x, y := blas32.Vector{N: len(a), Inc: 1, Data: a}, blas32.Vector{N: len(b), Inc: 1, Data: b}
	return blas32.Dot(x, y) / (blas32.Nrm2(x) * blas32.Nrm2(y))
}
