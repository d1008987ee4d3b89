package qdrant_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/backendtest"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
)

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(3 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(giveUp) || t.Failed() {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// A turn that finds its history short or tainted has lost a write, even if it did not fail.
func clusterTurn(ctx context.Context, m api.Monitor, user string, n int) error {
	run, err := m.Begin(ctx, api.Request{Scope: user, Conversation: "c", Text: fmt.Sprint("Question ", n), Channel: api.User(), History: 2, Recall: 4})
	if err != nil {
		return err
	}
	if run.Tainted || n > 0 && (len(run.History) != 2 || run.History[1].Text != fmt.Sprint("Answer ", n-1)) {
		return fmt.Errorf("the history is %+v", run.History)
	}
	return m.End(ctx, api.Ending{Run: run.ID, Answer: fmt.Sprint("Answer ", n)})
}

func TestAClusterSurvivesEachNode(t *testing.T) {
	nodes := qdranttest.StartCluster(t, 3)
	p := &place{t: t, server: nodes[0].REST, ledger: filepath.Join(t.TempDir(), "ledger.db")}
	p.Addr, p.Collection, p.Shards, p.Replicas = nodes[0].Addr+","+nodes[1].Addr+","+nodes[2].Addr, "c", 2, 3
	m := p.monitor(gate.Policy{})
	allActive := func() bool {
		return !slices.ContainsFunc(nodes, func(node *qdranttest.Server) bool {
			p.server = node.REST
			return strings.Count(p.rest("GET", "/cluster", ""), `"state":"Active"`) != 6
		})
	}
	await(t, "three replicas of each shard", allActive)

	var turns atomic.Int64
	var users sync.WaitGroup
	var stop atomic.Bool
	for u := range 3 {
		users.Go(func() {
			for n := 0; !stop.Load(); n++ {
				if err := clusterTurn(context.Background(), m, fmt.Sprint("user", u), n); err != nil {
					t.Errorf("user %d, turn %d: %v", u, n, err)
					return
				}
				turns.Add(1)
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	defer users.Wait()
	defer stop.Store(true)
	work := func() {
		goal := turns.Load() + 15
		await(t, "more turns", func() bool { return turns.Load() >= goal })
	}
	// The node in use crashes, and then each is restarted in turn.
	for _, end := range []struct {
		node int
		how  func(*qdranttest.Server)
	}{{0, (*qdranttest.Server).Kill}, {1, (*qdranttest.Server).Stop}, {2, (*qdranttest.Server).Stop}, {0, (*qdranttest.Server).Stop}} {
		work()
		end.how(nodes[end.node])
		work()
		nodes[end.node].Restart(t)
		work()
		await(t, "the node to catch up", allActive)
	}
	stop.Store(true)
	users.Wait()
	if report, err := m.Verify(t.Context(), ""); err != nil || !report.OK() || report.Points != 2*turns.Load() {
		t.Errorf("after %d turns: %+v, %v", turns.Load(), report, err)
	}
	for i, node := range nodes {
		p.server = node.REST
		if n := gjson.Get(p.rest("POST", "/points/count", `{"exact":true}`), "result.count").Int(); n != 2*turns.Load() {
			t.Errorf("node %d has %d of %d points", i, n, 2*turns.Load())
		}
	}
}

func TestCustomSharding(t *testing.T) {
	p := newPlace(t, qdranttest.StartCluster(t, 1)[0])
	p.rest("PUT", "", `{"vectors":{"size":2,"distance":"Cosine"},"sharding_method":"custom"}`)
	p.rest("PUT", "/shards", `{"shard_key":"eu"}`)
	p.rest("PUT", "/shards", `{"shard_key":7}`)
	wantError(t, p.backend().Put(t.Context(), []adapter.Point{point(1, 1, 0)}), api.ErrInvalid, "set ShardKey")
	for n, key := range []string{"eu", "7"} {
		p.ShardKey = key
		must(t, p.backend().Put(t.Context(), []adapter.Point{point(n, 1, 0)}))
	}
	b, ids := p.backend(), []string{backendtest.ID(0), backendtest.ID(1)}
	must(t, b.Shelve(t.Context(), ids, "ana", adapter.ShelfUntrusted))
	if hits := search(t, b, adapter.Query{Vector: []float32{1, 0}, Limit: 5, Shelves: []adapter.Shelf{adapter.ShelfUntrusted}}); len(hits) != 2 {
		t.Errorf("got %v", hits)
	}
	must(t, b.Delete(t.Context(), ids))
	if left := gjson.Get(p.rest("POST", "/points/count", "{}"), "result.count").Int(); left != 0 {
		t.Errorf("%d points are left", left)
	}
}
