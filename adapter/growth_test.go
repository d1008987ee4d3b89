package adapter_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/testkit/apitest"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

func records(h apitest.Host) int64 {
	c, err := h.Mem.Checkpoint(h.Context())
	h.OK(err)
	return c.Size
}

func register(n int, name string) string {
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"name":%q,"account":"AP-%06d"}`, strings.ReplaceAll(name, "#", fmt.Sprint(i)), i)
	}
	return "[" + strings.Join(rows, ",") + "]"
}

func lookUp(h apitest.Host, result string) {
	h.Begin(api.Request{Scope: "ana"}).Use("vendor", "{}", result).End("")
}

func countSteps(t *testing.T, dir string, step ledgertest.Step) *atomic.Int64 {
	n := new(atomic.Int64)
	ledgertest.Inject(t, filepath.Join(dir, embedded.LedgerFile), func(s ledgertest.Step) error {
		if s == step {
			n.Add(1)
		}
		return nil
	})
	return n
}

func fileSize(t *testing.T, dir, name string) int64 {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return info.Size()
}

func TestALongListTakesShortCommitsAndItsRepeatNone(t *testing.T) {
	dir := t.TempDir()
	h, commits := open(t, dir, apitest.Policy()), countSteps(t, dir, ledgertest.Stored)
	if lookUp(h, register(2000, "Acme")); commits.Load() < 5 {
		t.Errorf("2,000 facts took %d commits", commits.Load())
	}
	before := records(h)
	if lookUp(h, register(2000, "Acme")); records(h)-before > 4 {
		t.Errorf("the repeat added %d records", records(h)-before)
	}
	lookUp(h, register(3, "Acme"))
	if facts, _ := h.Mem.Facts(t.Context(), "ana"); len(facts) != 3 {
		t.Errorf("a list of 3 leaves %d facts", len(facts))
	}
}

func TestAnUnchangedRegisterIsRenewedInOneRecord(t *testing.T) {
	h, set := openAhead(t)
	lookUp(h, register(300, "Vendor# Ltd"))
	before := records(h)
	set(20 * day)
	if lookUp(h, register(300, "Vendor# Ltd")); records(h)-before > 5 {
		t.Errorf("the repeat added %d records", records(h)-before)
	}
	set(40 * day)
	if facts, _ := h.Mem.Facts(t.Context(), "ana"); len(facts) != 300 || time.Until(facts[299].Expires) < 49*day {
		t.Fatalf("%d facts are left", len(facts))
	}
	h.Revoke(api.Revocation{Source: "vendor", Since: time.Now().Add(19 * day)})
	if facts, _ := h.Mem.Facts(t.Context(), "ana"); len(facts) != 0 {
		t.Errorf("%d facts outlast the revocation of their renewal", len(facts))
	}
}

func TestAValueThatKeepsChangingCostsTheSameReads(t *testing.T) {
	reads := func(changes int) int64 {
		dir := t.TempDir()
		h := open(t, dir, apitest.Policy())
		for i := range changes {
			lookUp(h, fmt.Sprintf(`{"name":"Acme","account":"AP-%d"}`, i))
		}
		h.OK(h.Mem.Close())
		h = open(t, dir, apitest.Policy())
		n := countSteps(t, dir, ledgertest.Read)
		lookUp(h, `{"name":"Acme","account":"LAST-1"}`)
		cold := n.Load()
		if facts, _ := h.Mem.Facts(t.Context(), "ana"); len(facts) != 1 {
			t.Fatalf("%d facts stand", len(facts))
		}
		return cold
	}
	if few, many := reads(40), reads(600); many > few+8 {
		t.Errorf("a new process needs %d reads after 40 changes, and %d after 600", few, many)
	}
}

// mailTurn reads a mail, writes to a colleague, and answers with ten identifiers.
func mailTurn(h apitest.Host, rng *rand.Rand) {
	answer := strings.Repeat("The order is on its way. ", 12)
	for range 2 {
		answer += fmt.Sprintf("INV-%07d for $%d.50 from p%d@vendor.example, see https://track.example/c/%x, call +1 415 555 %04d. ",
			rng.IntN(1e7), rng.IntN(9000), rng.IntN(500), rng.Uint64(), rng.IntN(1e4))
	}
	turn := h.Ask("ana", "c", "Summarise my mail and tell bob@initech.example").Mail(answer)
	turn.Expect(gate.Allow, "send", `{"to":"bob@initech.example","body":"`+strings.Repeat("Please see the summary. ", 10)+`"}`)
	turn.End(answer)
}

func TestATurnTakesLittleRoomAndRetentionGivesItBack(t *testing.T) {
	const turns = 150
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	sizes := func(h apitest.Host) (ledger, content int64) {
		h.OK(h.Mem.Close())
		return fileSize(t, dir, embedded.LedgerFile), fileSize(t, dir, embedded.ContentFile)
	}
	emptyLedger, emptyContent := sizes(open(t, dir, apitest.Policy()))
	h := open(t, dir, apitest.Policy())
	for range turns {
		mailTurn(h, rng)
	}
	ledger, content := sizes(h)
	if perTurn := (ledger - emptyLedger) / turns; perTurn > 2400 {
		t.Errorf("a turn takes %d bytes of ledger", perTurn)
	}

	h = open(t, dir, apitest.Policy(), adapter.WithRetention(30*day), func(c *adapter.Config) {
		c.Now = func() time.Time { return time.Now().Add(32 * day) }
	})
	for began := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		sends, err := h.Mem.Log(t.Context(), api.LogQuery{Tool: "send"})
		if h.OK(err); len(sends) == 0 {
			break
		} else if time.Since(began) > time.Minute {
			t.Fatalf("the schedule has left %d calls", len(sends))
		}
	}
	_, err := h.Mem.Forget(t.Context(), api.Erasure{Before: time.Now(), By: "ops"})
	h.OK(err)
	h.Verified()
	if l, c := sizes(h); l >= ledger || c-emptyContent > (content-emptyContent)/4 {
		t.Errorf("the ledger went from %d bytes to %d, and the content from %d to %d", ledger, l, content, c)
	}
}
