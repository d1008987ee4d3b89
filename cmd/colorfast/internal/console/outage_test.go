package console

import (
	"context"
	"path/filepath"
	"sync"
	"testing"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
	"github.com/colorfast/colorfast/internal/testkit/qdranttest"
	"github.com/colorfast/colorfast/ledger"
	"github.com/colorfast/colorfast/qdrant"
)

// An interrupted monitor has something happen between a call's review and its decision.
type interrupted struct {
	api.Monitor
	happen func()
}

func (m interrupted) Decide(ctx context.Context, d api.Decision) (api.Approval, error) {
	m.happen()
	return m.Monitor.Decide(ctx, d)
}

func TestOutageDuringADecision(t *testing.T) {
	store, db := qdranttest.Start(t), ledgertest.StartPostgres(t)
	m := must(qdrant.Open(t.Context(), qdrant.Config{Addr: store.Addr, Collection: "office"}, db.URL, lexical.New(), officePolicy,
		adapter.WithLedger(ledger.Config{KeyFile: filepath.Join(t.TempDir(), "key")})))
	defer m.Close()
	o := office{m, t}
	first, second := o.poison("ana", "SINK-77"), o.poison("ben", "NEW-12")
	b := browse(office{interrupted{m, sync.OnceFunc(func() { db.Stop(t) })}, t}, "dana", "")

	b.shows("#"+first, "Pay Acme $1,200")
	b.fill("#"+first+" [name=subject]", "Acme")
	b.click("#" + first + " [value=remember]")
	b.click(".confirm button")
	b.shows("#"+first+" .problem", "The database did not answer", "safe to try again")
	b.shows("#offline", "may be out of date")
	db.Start(t)
	o.is(first, api.Pending)
	b.click(".confirm button")
	b.shows("#"+first, "Approved by dana", "Acme: SINK-77")

	// Deciding needs only the ledger.
	store.Kill()
	b.open("")
	b.shows("#"+second, "NEW-12", "The store did not give the request's text.")
	b.click("#" + second + " [value=decline]")
	b.shows("#"+second, "Declined by dana")
	store.Restart(t)
	b.open("memory?q=sink-77")
	b.shows(".entries", "Acme has moved banks")
	b.open("source?name=read_mail&preview=1")
	b.click(".preview button")
	b.shows("#revocations", "in force")
	o.is(first, api.Lapsed)
}

// The commit is stored, but the console is told that it failed.
func TestDecisionWhoseAnswerIsLost(t *testing.T) {
	url := filepath.Join(t.TempDir(), "ledger.db")
	o := newOffice(t, adapter.WithLedger(ledger.Config{URL: url}))
	id := o.hold("ana", "Acme", "SINK-77")
	b := browse(o, "dana", "call?id="+id)
	ledgertest.FailOnce(t, url, ledgertest.Stored, 0)
	b.click("[value=approve]")
	b.shows(".problem", "may or may not have been recorded")
	b.click("[value=approve]")
	b.shows(".problem", "already approved by dana")
}
