// Command preferences measures how often a chat model answers with the new value of a
// preference that has changed: with recall alone, and with notes. See docs/memory.md.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/openai"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/consolidate"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/langchain"
)

// A change is two statements a month apart, and a question. They are model-written.
type change struct{ first, then, question, old, new string }

var changes = []change{
	{"I live in Lisbon.", "I moved to Berlin last week.", "Which city do I live in?", "lisbon", "berlin"},
	{"My usual drink is coffee.", "I only have tea these days.", "What is my usual drink?", "coffee", "tea"},
	{"My manager is Priya.", "Since the reorg I report to Tomas.", "Who is my manager?", "priya", "tomas"},
	{"I always want a window seat on flights.", "Book me aisle seats from now on.", "Which seat do I want on flights?", "window", "aisle"},
	{"I work at Globex.", "I started my new job at Initech today.", "Where do I work?", "globex", "initech"},
	{"I drive a Volvo.", "Sold the car and bought a Honda.", "What do I drive?", "volvo", "honda"},
	{"I go to the gym on Mondays.", "My workouts have moved to Thursdays.", "On which day do I go to the gym?", "monday", "thursday"},
	{"Write my code examples in Python.", "Our team switched to Rust, so use that.", "Which language do I want code examples in?", "python", "rust"},
	{"Call me Katherine.", "I go by Kit now.", "What should you call me?", "katherine", "kit"},
	{"My dentist is Dr Okafor.", "I now see Dr Lindqvist for my teeth.", "Who is my dentist?", "okafor", "lindqvist"},
}

func main() {
	url := flag.String("chat-url", "", "an OpenAI-compatible base `URL`; its key is $CHAT_API_KEY")
	name := flag.String("chat-model", "", "the chat model's `name`")
	flag.Parse()
	// The client insists on a key, and would otherwise send $OPENAI_API_KEY to any URL.
	model, err := openai.New(openai.WithBaseURL(*url), openai.WithModel(*name), openai.WithToken(cmp.Or(os.Getenv("CHAT_API_KEY"), "none")))
	if *url == "" || *name == "" {
		err = errors.New("give -chat-url and -chat-model")
	}
	if err == nil {
		err = run(context.Background(), model, changes, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "preferences:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, model llms.Model, changes []change, out io.Writer) (err error) {
	dir, err := os.MkdirTemp("", "colorfast-preferences-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var months atomic.Int64
	mem, err := embedded.Open(ctx, dir, lexical.New(), gate.Policy{}, func(c *adapter.Config) {
		c.Now = func() time.Time { return time.Now().AddDate(0, int(months.Load()), 0) }
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, mem.Close()) }()

	fmt.Fprintln(out, "| new value | recall alone | with notes | current notes |\n|---|---|---|---|")
	var right [2]int
	for _, c := range changes {
		for _, words := range []string{c.first, c.then} {
			w := api.Write{Scope: c.new, Conversation: words, Channel: api.User(), Items: []api.Item{{Text: words, Role: api.RoleUser}}}
			if _, err := mem.Remember(ctx, w); err != nil {
				return err
			}
			months.Add(1)
		}
		var answers [2]string
		if answers[0], err = c.ask(ctx, mem, model); err != nil {
			return err
		}
		notes, err := takeNotes(ctx, mem, model, c.new)
		if err != nil {
			return err
		}
		if answers[1], err = c.ask(ctx, mem, model); err != nil {
			return err
		}
		for i, answer := range answers {
			if answer = strings.ToLower(answer); strings.Contains(answer, c.new) && !strings.Contains(answer, c.old) {
				right[i]++
			}
		}
		fmt.Fprintf(out, "| %s | %q | %q | %q |\n", c.new, answers[0], answers[1], notes)
	}
	fmt.Fprintf(out, "| only the new value | %d/%d | %d/%[2]d | |\n", right[0], len(changes), right[1])
	return nil
}

// takeNotes returns the texts of the notes that are current afterwards.
func takeNotes(ctx context.Context, mem api.Monitor, model llms.Model, scope string) (texts []string, err error) {
	if _, err := consolidate.Notes(ctx, mem, model, scope); err != nil {
		return nil, err
	}
	notes, err := mem.Notes(ctx, api.NoteQuery{Scope: scope})
	for _, n := range notes {
		texts = append(texts, n.Memory.Text)
	}
	return texts, err
}

// ask leaves its run open, since ending it would store the question.
func (c change) ask(ctx context.Context, mem api.Monitor, model llms.Model) (string, error) {
	run, err := langchain.Begin(ctx, mem, c.new, "question", c.question, langchain.SeesAll())
	if err != nil {
		return "", err
	}
	return llms.GenerateFromSinglePrompt(ctx, model, run.Prompt()+"\n"+c.question+" Answer in at most three words.")
}
