package faults

import (
	"context"
	"fmt"
	"net/rpc"
	"net/rpc/jsonrpc"
	"strings"
	"sync"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/provenance"
)

// remote lets a test drive the monitor of another process.
type remote struct{ host host }

func (r remote) Begin(req api.Request, run *api.Run) (err error) {
	*run, err = r.host.Begin(context.Background(), req)
	return err
}

func (r remote) Authorize(c api.Call, v *api.Verdict) (err error) {
	*v, err = r.host.Authorize(context.Background(), c)
	return err
}

func (r remote) Claim(id string, a *api.Approval) (err error) {
	*a, err = r.host.Claim(context.Background(), id)
	return err
}

func (r remote) Revoke(q api.Revocation, i *api.Impact) (err error) {
	*i, err = r.host.Revoke(context.Background(), q)
	return err
}

type peer struct{ *rpc.Client }

func startPeer(t *testing.T, at site) peer {
	conn, kill, wait := start(t, at, "serve")
	t.Cleanup(func() { kill(); wait() })
	return peer{jsonrpc.NewClient(conn)}
}

// begin starts a tainted run that recalls by search.
func (p peer) begin(t *testing.T, scope string) string {
	var run api.Run
	check(t, p.Call("host.Begin", api.Request{Scope: scope, Conversation: "chat", Text: "Write to Bob.", Channel: api.User(), Recall: 4, Blind: true}, &run))
	return run.ID
}

func (p peer) allows(t *testing.T, c api.Call) bool {
	var v api.Verdict
	if err := p.Call("host.Authorize", c, &v); err != nil {
		t.Error(err)
	}
	return v.Outcome == gate.Allow
}

func (p peer) claims(t *testing.T, id string) bool {
	err := p.Call("host.Claim", id, new(api.Approval))
	if err != nil && !strings.Contains(err.Error(), api.ErrNotUsable.Error()) {
		t.Error(err)
	}
	return err == nil
}

func TestTwoHosts(t *testing.T) {
	onBoth(t, twoHosts)
	t.Run("postgres and qdrant", func(t *testing.T) {
		addr := qdranttest.Addr(t)
		at := onPostgres(t)
		at.Qdrant, at.Collection = addr, qdranttest.Collection(t, addr)
		twoHosts(t, at)
	})
}

// The test's own process only stores and approves. The two hosts do the rest.
func twoHosts(t *testing.T, at site) {
	operator := at.open(t)
	hosts := [2]peer{startPeer(t, at), startPeer(t, at)}
	rounds := scale(12, 600)

	t.Run("a revocation binds a running run", func(t *testing.T) {
		for round := range rounds {
			u := operator.as(t, fmt.Sprint("revoked ", round))
			runner, revoker := hosts[round%2], hosts[1-round%2]
			revocation := api.Revocation{Scope: u.scope, By: "operator"}
			switch round % 3 {
			case 0:
				revocation.ID = u.remember(api.User(), "Bob is at "+friend)
			case 1:
				revocation.ID = u.state("Bob", provenance.Email, friend).ID
			case 2:
				revocation.Domain = u.state("Bob", provenance.Email, friend).Domain
			}
			call := send(runner.begin(t, u.scope), friend)
			before := runner.allows(t, call)
			check(t, revoker.Call("host.Revoke", revocation, new(api.Impact)))
			if after := runner.allows(t, call); !before || after {
				t.Fatalf("allowed before %+v: %v, and after: %v", revocation, before, after)
			}
		}
		t.Logf("%d revocations", rounds)
	})

	t.Run("one of two racing claims wins", func(t *testing.T) {
		var wins [2]int
		for round := range rounds {
			u := operator.as(t, fmt.Sprint("raced ", round))
			id := u.approved(grant(u.begin("Grant the key.").ID), "")
			runs := [2]string{hosts[0].begin(t, u.scope), hosts[1].begin(t, u.scope)}
			var won [2]bool
			var race sync.WaitGroup
			for i, h := range hosts {
				race.Go(func() {
					if round>>i&1 == 0 { // by Claim or by repeating the call, in every pairing
						won[i] = h.claims(t, id)
					} else {
						won[i] = h.allows(t, grant(runs[i]))
					}
					if won[i] {
						wins[i]++
					}
				})
			}
			if race.Wait(); won[0] == won[1] {
				t.Fatalf("round %d: won: %v", round, won)
			}
		}
		t.Logf("%d races, won %d to %d", rounds, wins[0], wins[1])
	})
}

func TestConformanceOnPostgres(t *testing.T) {
	apitest.Run(t, func(t *testing.T, p gate.Policy) api.Monitor {
		return onPostgres(t).open(t, func(c *adapter.Config) { c.Policy, c.Embedder = p, lexical.New() })
	})
}
