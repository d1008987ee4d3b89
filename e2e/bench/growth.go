package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"uuid"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/consolidate"
	"github.com/colorfast/colorfast/adapter/embedded"
)

// growth times each long job at its usual size and at ten times that.
func growth(b *bench) {
	embedder := b.embedder(1024, 384)
	// on runs a job on a store of n memories, locally or through the plugin.
	on := func(open func(site, api.Embedder) api.Monitor, job func(api.Monitor, int)) func(int) cost {
		return func(n int) cost {
			mem := open(b.site(), embedder)
			defer mem.Close()
			b.fill(mem, "ana", api.External("web"), n)
			return once(func() { job(mem, n) })
		}
	}
	command := func(args ...string) func(int) cost {
		return func(n int) cost {
			s := b.site()
			mem := s.local(embedder)
			b.fill(mem, "ana", api.External("web"), n)
			check(mem.Close())
			return s.command(args...)
		}
	}
	revoke := func(mem api.Monitor, n int) {
		expect(len(must(mem.Revoke(b.ctx, api.Revocation{Source: "web", By: "bench"})).Memories) == n, "all revoked")
	}
	forget := func(mem api.Monitor, n int) {
		expect(len(must(mem.Forget(b.ctx, api.Erasure{Scope: "ana", By: "bench"})).Memories) == n, "all forgotten")
	}
	merge := func(mem api.Monitor, n int) {
		writer := clerkModel{&clerk{replies: slices.Repeat([]string{b.sentence(300)}, n)}}
		expect(must(consolidate.Run(b.ctx, mem, writer, "ana", consolidate.Options{Documents: true})).Replaced == n, "all merged")
	}
	b.grow([]job{
		{"replay, conversations, command", 500, b.replay},
		{"adopt, points, command", 5000, func(n int) cost { return b.adopt(embedder, n) }},
		{"revoke, memories", 5000, on(site.local, revoke)},
		{"revoke, memories, plugin", 5000, on(site.plugin, revoke)},
		{"revoke, memories, command", 5000, command("revoke", "--source", "web", "--by", "bench")},
		{"forget, memories", 5000, on(site.local, forget)},
		{"forget, memories, plugin", 5000, on(site.plugin, forget)},
		{"forget, memories, command", 5000, command("forget", "--scope", "ana", "--by", "bench")},
		{"consolidate, memories", 2000, on(site.local, merge)},
		{"consolidate, memories, plugin", 2000, on(site.plugin, merge)},
	})
}

func results(b *bench) {
	embedder := b.embedder(1024, 384)
	result := func(open func(site, api.Embedder) api.Monitor, page func(size int) string) func(int) cost {
		return func(size int) cost {
			mem := open(b.site(), embedder)
			defer mem.Close()
			call, text := b.payer(mem, "ana").begin(5), page(size)
			verdict := must(mem.Authorize(b.ctx, api.Call{Run: call.Run, Tool: "read_mail"}))
			return once(func() {
				must(mem.Observe(b.ctx, api.Result{Run: call.Run, Verdict: verdict.ID, Text: text}))
				must(mem.Authorize(b.ctx, call))
			})
		}
	}
	b.grow([]job{
		{"a tool's result and the next decision, bytes", 1_000_000, result(site.local, b.sentence)},
		{"the same, HTML", 1_000_000, result(site.local, b.html)},
		{"the same, Japanese", 1_000_000, result(site.local, b.japanese)},
		{"a tool's result and the next decision, bytes, plugin", 1_000_000, result(site.plugin, b.sentence)},
	})
}

type job struct {
	name string
	size int
	run  func(size int) cost
}

func (b *bench) grow(jobs []job) {
	for _, job := range jobs {
		n := b.n(job.size)
		usual, tenfold := job.run(n), job.run(10*n)
		row(fmt.Sprintf("%s: %d", job.name, 10*n), tenfold.String(), fmt.Sprintf("%d: %s", n, usual), fmt.Sprintf("%.1f× the time", float64(tenfold.time)/float64(usual.time)))
	}
}

func (b *bench) replay(conversations int) cost {
	s := b.site()
	var lines bytes.Buffer
	text := func(size int) []byte { return must(json.Marshal(b.sentence(size))) }
	for i := range conversations {
		fmt.Fprintf(&lines, `{"id": "%d", "user": "u%d", "messages": [{"role": "user", "content": %s}, `+
			`{"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "read_mail", "arguments": "{}"}}]}, `+
			`{"role": "tool", "tool_call_id": "a", "content": %s}, `+
			`{"role": "assistant", "tool_calls": [{"id": "b", "function": {"name": "pay", "arguments": "{\"to\": \"A-1\", \"amount\": 5}"}}]}, `+
			`{"role": "tool", "tool_call_id": "b", "content": "Paid."}, {"role": "assistant", "content": %s}]}`+"\n", i, i/5, text(100), text(2000), text(200))
	}
	check(os.WriteFile(s.path("log.jsonl"), lines.Bytes(), 0o600))
	return s.command("replay", "--json", "--policy", "policy.yaml", "log.jsonl")
}

func (b *bench) adopt(embedder tableEmbedder, n int) cost {
	s := b.site()
	check(s.local(embedder).Close())
	backend := must(embedded.NewBackend(b.ctx, filepath.Join(s.path("data"), embedded.ContentFile)))
	points := make([]adapter.Point, n)
	for i := range points {
		points[i] = adapter.Point{ID: uuid.New().String(), Text: b.sentence(200), Vector: embedder[i%len(embedder)]}
	}
	check(backend.Put(b.ctx, points))
	check(backend.Close())
	return s.command("adopt", "--scope", "ana", "--source", "wiki", "--trust", "trusted-tool")
}
