package main

import (
	"bufio"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	pb "github.com/qdrant/go-client/qdrant"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/qdrant"
)

var mem0Python = flag.String("mem0", "", "the `python` of an environment that has mem0ai; its rows are skipped without one")

//go:embed mem0.py
var mem0Script string

// mem0 starts Mem0, and returns a function that has it act on a text, and one that stops it.
func (b *bench) mem0(embedder tableEmbedder, texts []string) (do func(action, text string), stop func()) {
	dir, vectors := b.tempDir(), map[string][]float32{}
	for _, text := range texts {
		vectors[text] = must(embedder.EmbedQuery(b.ctx, text))
	}
	check(os.WriteFile(filepath.Join(dir, "vectors.json"), must(json.Marshal(vectors)), 0o600))
	cmd := exec.Command(*mem0Python, "-c", mem0Script, "http://"+b.rest, "colorfast_bench_"+rand.Text(), dir)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	in, out := must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))
	check(cmd.Start())
	await := func() { expect(out.Scan() && out.Text() == "ok", "Mem0's answer") }
	await()
	do = func(action, text string) {
		check(json.NewEncoder(in).Encode([]string{action, text}))
		await()
	}
	return do, func() {
		check(in.Close())
		check(cmd.Wait())
	}
}

// versusMem0 stores and recalls one memory at a time, with the same vectors on the same server.
func versusMem0(b *bench) {
	if b.qdrant == "" || *mem0Python == "" {
		return
	}
	calls := max(b.n(100), 10)
	texts, queries := make([]string, calls*(rounds+1)), make([]string, calls)
	for i := range texts {
		texts[i], queries[i%calls] = b.sentence(150), strings.TrimSpace(b.sentence(40)) // as Mem0 does
	}
	embedder, name := b.embedder(30_000, 384), "colorfast_bench_"+rand.Text()
	mem := must(qdrant.Open(b.ctx, qdrant.Config{Addr: b.qdrant, Collection: name}, filepath.Join(b.tempDir(), "ledger.db"), embedder, policy))
	theirs, stop := b.mem0(embedder, append(texts, queries...))
	defer func() {
		conn := must(grpc.NewClient(b.qdrant, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDisableServiceConfig()))
		must(pb.NewCollectionsClient(conn).Delete(b.ctx, &pb.DeleteCollection{CollectionName: name}))
		check(conn.Close())
		check(mem.Close())
		stop()
	}()
	store := func(i int) {
		items := []api.Item{{Text: texts[i], Role: api.RoleUser}}
		must(mem.Remember(b.ctx, api.Write{Scope: "ana", Conversation: fmt.Sprint(i / 20), Channel: api.User(), Items: items}))
	}
	recall := func(i int) {
		expect(len(must(mem.Search(b.ctx, api.Query{Scope: "ana", Text: queries[i%calls], Limit: 10}))) == 10, "ten results")
	}
	// The pipe to Python is no part of Mem0, so its time is taken off.
	pipe := race(calls, 1, func(i int) { theirs("nothing", texts[i]) })[0]
	t := race(calls, 1, store, func(i int) { theirs("store", texts[i]) })
	rateRow("storing one memory in Qdrant", t[0], "Mem0 with extraction off", t[1]-pipe)
	t = race(calls, 1, recall, func(i int) { theirs("recall", queries[i%calls]) })
	rateRow(fmt.Sprintf("recalling ten of %d memories in Qdrant", len(texts)), t[0], "Mem0", t[1]-pipe)
}
