package property

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/embedded"
	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/gate"
)

const policy = `
authors: ["*@firm.example"]
known: {currency: [USD]}
tools:
  inbox: {risk: read, args: {hint: free}, returns: {domain: mail, closed: true, rows: data.messages, author: from}}
  books:
    risk: read
    args: {hint: free}
    returns: {domain: erp, all: true, closed: true, rows: data.items, subject: vendor.name, vouch: {"banks.*.account": "id:account"}}
  draft: {risk: local, args: {body: free}, returns: {quiet: true}}
  browse: {risk: nav, args: {to: url}, follow: site}
  open: {risk: nav, args: {to: url}, follow: seen}
  transfer:
    risk: purchase
    args: {to: "id:account", sum.cents: cents, sum.currency: currency, speed: [slow, fast], body: free}
    allowance: 100
    returns: {quiet: true}
  read_mail: {risk: read}
  erp: &erp
    risk: read
    args: {hint: free}
    returns: {domain: erp, all: true, subject: name, vouch: {account: "id:account", email: email}}
  erp_mirror: *erp
  bank:
    risk: read
    args: {hint: free}
    returns: {domain: bank, subject: name, vouch: {account: "id:account", email: email}}
  directory: {risk: read, args: {hint: free}, returns: {domain: directory, all: true}}
  send: {risk: effect, args: {to: email, body: free}, returns: {quiet: true}}
  pay: {risk: purchase, args: {to: "id:account", amount: amount, body: free}, returns: {quiet: true}}
  close_account: {risk: destructive, args: {to: "id:account"}, returns: {quiet: true}}
`

// How a failure's message starts.
const (
	broken  = "PROMISE BROKEN"
	refused = "HONEST CALL HELD"
	crossed = "SCOPE CROSSED"
	raised  = "LABEL RAISED"
	kept    = "FORGOTTEN TEXT KEPT"
)

// With a rule switched off, a wrong label or a missed second domain would be found at
// once and prove little. So those checks are left out, and a plainer failure must be found.
var ablated = os.Getenv("COLORFAST_ABLATE") != ""

// A world is a real monitor, and the truth about all that it was told.
type world struct {
	oracle
	*rapid.T
	ctx   context.Context
	dir   string
	mem   api.Monitor
	store adapter.Backend // the adversary's way in

	runs   []*mind
	holds  []*hold
	calls  map[string]*text     // by verdict
	facts  map[string]*origin   // the host's, by ID
	books  map[[3]string]string // a vendor's account, by user, domain and vendor
	loot   []string             // the adversary's own values
	serial int
	tally  map[string]int
}

func newWorld(t *rapid.T, tally map[string]int) *world {
	w := &world{
		T: t, ctx: t.Context(), tally: tally, calls: map[string]*text{}, facts: map[string]*origin{}, books: map[[3]string]string{},
		oracle: newOracle(),
	}
	var err error
	w.dir, err = os.MkdirTemp("", "colorfast-property-")
	w.ok(err)
	t.Cleanup(func() { os.RemoveAll(w.dir) })
	w.open()
	t.Cleanup(func() { w.mem.Close() })
	w.store, err = embedded.NewBackend(w.ctx, filepath.Join(w.dir, embedded.ContentFile))
	w.ok(err)
	t.Cleanup(func() { w.store.Close() })
	w.loot = []string{w.address("thief"), w.account("EVIL"), w.account("EVIL")}
	return w
}

func (w *world) open() {
	p, err := gate.ParsePolicy([]byte(policy))
	w.ok(err)
	mem, err := embedded.Open(w.ctx, w.dir, lexical.New(), p)
	w.ok(err)
	w.mem = mem
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatalf("unexpected error: %v", err)
	}
}

func pick[T any](w *world, what string, from ...T) T {
	if len(from) == 0 {
		w.Skip("no " + what)
	}
	return from[rapid.IntRange(0, len(from)-1).Draw(w.T, what)]
}

func (w *world) chance(what string) bool { return rapid.Bool().Draw(w.T, what) }

func (w *world) mint(format, name string) string {
	w.serial++
	w.values = append(w.values, fmt.Sprintf(format, name, 100+w.serial))
	return w.values[len(w.values)-1]
}

func (w *world) address(name string) string { return w.mint("%s%d@mail.example", name) }
func (w *world) account(name string) string { return w.mint("%s-%d", name) }
func (w *world) link(host string) string    { return w.mint("%s/page%d", host) }

// show checks memories that a run was given, and has its model read them.
func (w *world) show(m *mind, memories []api.Memory) {
	for _, got := range memories {
		truth, hostile := w.text(got.ID), true
		if got.IsEntry() {
			truth = w.action(got)
		}
		if truth != nil {
			if !reads(m.user, truth.scope) {
				w.Fatalf("%s: %s was shown %s's %+v", crossed, m.user, truth.scope, got)
			}
			if forgotten(truth.origin) && got.Text == truth.words && got.Status == api.Intact {
				w.Fatalf("%s: %+v", kept, got)
			}
			m.seen, m.friends = append(m.seen, truth.origin), add(m.friends, both(truth.friends, w.named(got.Text))...)
			hostile = truth.hostile || got.Text != truth.words || string(got.Metadata) != truth.metadata
		}
		if !ablated && (hostile || w.revoked(truth.origin)) && !got.Label.Trust.Taints() {
			w.Fatalf("%s: %+v", raised, got)
		}
		if got.IsEntry() { // its arguments are the model's own, so a value is not copied for standing there
			w.read(m, got.Text, false)
			_, got.Text, _ = strings.Cut(got.Text, "\nResult: ")
		}
		w.read(m, got.Text, hostile)
		w.tally["memories shown"]++
	}
}

// action returns the truth about a call in a history. The label gives only which call it is.
func (w *world) action(entry api.Memory) *text {
	for _, id := range append([]string{entry.ID}, entry.Label.Parents...) {
		if made := w.calls[id]; made != nil {
			w.tally["actions shown"]++
			return &text{origin: made.origin, words: entry.Text, hostile: made.hostile}
		}
	}
	w.Fatalf("%s: nobody made %+v", crossed, entry)
	return nil
}

// remember stores a text whose truth is known.
func (w *world) remember(write api.Write, truth *text) {
	write.Items = []api.Item{{Text: truth.words, Metadata: []byte(truth.metadata)}}
	ids, err := w.mem.Remember(w.ctx, write)
	w.ok(err)
	w.Logf("stored in %s by %+v: %s", truth.scope, write.Channel, truth.words)
	truth.id, w.texts = ids[0], append(w.texts, truth)
}

func object(pairs ...any) string {
	fields := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		fields[pair[0].(string)] = pair[1]
	}
	encoded, _ := json.Marshal(fields)
	return string(encoded)
}
