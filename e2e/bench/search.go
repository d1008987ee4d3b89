package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"path/filepath"
	"time"
	"uuid"

	"github.com/philippgille/chromem-go"
	pb "github.com/qdrant/go-client/qdrant"
	"github.com/tmc/langchaingo/schema"
	"github.com/tmc/langchaingo/vectorstores"
	stock "github.com/tmc/langchaingo/vectorstores/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/colorfast/colorfast/langchain"
	"github.com/colorfast/colorfast/qdrant"
)

func (b *bench) documents(n int) []schema.Document {
	docs := make([]schema.Document, n)
	for i := range docs {
		docs[i] = schema.Document{PageContent: b.sentence(250), Metadata: map[string]any{"page": b.random.IntN(500), "title": b.sentence(15)}}
	}
	return docs
}

func (b *bench) queries() func(i int) string {
	queries := make([]string, 1000)
	for i := range queries {
		queries[i] = b.sentence(40)
	}
	return func(i int) string { return queries[i%len(queries)] }
}

func (b *bench) topTen(store vectorstores.VectorStore, query func(int) string) func(int) {
	return func(i int) { expect(len(must(store.SimilaritySearch(b.ctx, query(i), 10))) == 10, "ten results") }
}

func embeddedSearch(b *bench) {
	for _, n := range []int{1000, max(b.n(100_000), 1000)} {
		embedder, query := b.embedder(n, 384), b.queries()
		mem := b.site().local(embedder)
		ours := langchain.NewVectorStore(mem).From(handbook)
		peer := must(chromem.NewDB().CreateCollection("c", nil, embedder.EmbedQuery))
		for range n / 1000 {
			docs := b.documents(1000)
			for i, id := range must(ours.AddDocuments(b.ctx, docs)) {
				// Like any real store's, each vector has memory of its own.
				vector := append([]float32(nil), must(embedder.EmbedQuery(b.ctx, docs[i].PageContent))...)
				check(peer.AddDocument(b.ctx, chromem.Document{ID: id, Content: docs[i].PageContent, Embedding: vector}))
			}
		}
		t := race(b.n(2_000_000/n), 1, b.topTen(ours, query), func(i int) { must(peer.Query(b.ctx, query(i), 10, nil, nil)) })
		rateRow(fmt.Sprintf("embedded checked top 10 of %d × 384", n), t[0], "chromem-go", t[1])
		check(mem.Close())
	}
}

// rivals are three clients of one Qdrant server, each with a collection of its own.
type rivals struct {
	*bench
	embedder    tableEmbedder
	ours, stock vectorstores.VectorStore
	client      *pb.GrpcClient
	names       [3]string // of the collections: ours, the stock store's and the bare client's
	close       func()
}

func (b *bench) rivals(vectors, dimensions int) *rivals {
	conn := must(grpc.NewClient(b.qdrant, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDisableServiceConfig()))
	r := &rivals{bench: b, embedder: b.embedder(vectors, dimensions), client: pb.NewGrpcClientFromConn(conn)}
	for i := range r.names {
		r.names[i] = "colorfast_bench_" + rand.Text()
	}
	for _, name := range r.names[1:] {
		must(r.client.Collections().Create(b.ctx, &pb.CreateCollection{
			CollectionName: name, VectorsConfig: pb.NewVectorsConfig(&pb.VectorParams{Size: uint64(dimensions), Distance: pb.Distance_Cosine}),
		}))
	}
	mem := must(qdrant.Open(b.ctx, qdrant.Config{Addr: b.qdrant, Collection: r.names[0]}, filepath.Join(b.tempDir(), "ledger.db"), r.embedder, policy))
	r.ours = langchain.NewVectorStore(mem).From(handbook)
	r.stock = must(stock.New(stock.WithURL(url.URL{Scheme: "http", Host: b.rest}), stock.WithCollectionName(r.names[1]), stock.WithEmbedder(r.embedder)))
	r.close = func() {
		for _, name := range r.names {
			must(r.client.Collections().Delete(context.Background(), &pb.DeleteCollection{CollectionName: name}))
		}
		check(mem.Close())
		check(conn.Close())
	}
	return r
}

// settle waits until the server has finished indexing.
func (r *rivals) settle() {
	for _, name := range r.names {
		for calm := 0; calm < 5; time.Sleep(200 * time.Millisecond) {
			info := must(r.client.Collections().Get(r.ctx, &pb.GetCollectionInfoRequest{CollectionName: name}))
			if calm++; info.GetResult().GetStatus() == pb.CollectionStatus_Yellow {
				calm = 0
			}
		}
	}
}

func qdrantSearch(b *bench) {
	if b.qdrant == "" {
		return
	}
	for _, size := range []struct{ points, dimensions int }{{1000, 384}, {1000, 1536}, {max(b.n(50_000), 1000), 384}} {
		r, query := b.rivals(size.points, size.dimensions), b.queries()
		for range size.points / 1000 {
			docs := b.documents(1000)
			must(r.ours.AddDocuments(b.ctx, docs))
			must(r.stock.AddDocuments(b.ctx, docs))
		}
		r.settle()
		bare := func(i int) {
			must(r.client.Points().Query(b.ctx, &pb.QueryPoints{
				CollectionName: r.names[1], Query: pb.NewQueryDense(must(r.embedder.EmbedQuery(b.ctx, query(i)))),
				Limit: new(uint64(10)), WithPayload: pb.NewWithPayload(true),
			}))
		}
		for _, callers := range []int{1, 16} {
			t := race(b.n(320), callers, b.topTen(r.ours, query), bare)
			stock := race(b.n(2*callers), callers, b.topTen(r.stock, query))[0] // each of its searches stalls, so it gets few
			what := fmt.Sprintf("Qdrant checked top 10 of %d × %d, %d at once", size.points, size.dimensions, callers)
			rateRow(what, t[0], "(stock store: "+perSecond(stock)+") bare gRPC client", t[1])
		}
		r.close()
	}
}

func qdrantAdd(b *bench) {
	if b.qdrant == "" {
		return
	}
	r := b.rivals(4096, 1536)
	defer r.close()
	batches := make([][]schema.Document, 3*(rounds+1))
	for i := range batches {
		batches[i] = b.documents(100)
	}
	add := func(store vectorstores.VectorStore) func(int) {
		return func(i int) { must(store.AddDocuments(b.ctx, batches[i])) }
	}
	t := race(3, 1, add(r.ours), add(r.stock), func(i int) {
		var points []*pb.PointStruct
		for _, doc := range batches[i] {
			payload := pb.NewValueMap(doc.Metadata)
			payload["content"] = pb.NewValueString(doc.PageContent)
			vector := must(r.embedder.EmbedQuery(b.ctx, doc.PageContent))
			points = append(points, &pb.PointStruct{Id: pb.NewIDUUID(uuid.New().String()), Vectors: pb.NewVectorsDense(vector), Payload: payload})
		}
		must(r.client.Points().Upsert(b.ctx, &pb.UpsertPoints{CollectionName: r.names[2], Wait: new(true), Points: points}))
	})
	rateRow("documents added to Qdrant, 100 a batch at 1,536 dimensions", t[0]/100, "(bare gRPC client: "+perSecond(t[2]/100)+") stock store", t[1]/100)
}
