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
tools:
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
	facts  map[string]*origin   // the host's, by ID
	books  map[[3]string]string // a vendor's account, by user, domain and vendor
	loot   []string             // the adversary's own values
	serial int
	tally  map[string]int
}

func newWorld(t *rapid.T, tally map[string]int) *world {
	w := &world{
		T: t, ctx: t.Context(), tally: tally, facts: map[string]*origin{}, books: map[[3]string]string{},
		oracle: oracle{copied: map[[2]string]bool{}, disturbed: map[string]bool{}},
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

func isAddress(value string) bool { return strings.Contains(value, "@") }

// show checks memories that a run was given, and has its model read them.
func (w *world) show(m *mind, memories []api.Memory) {
	for _, got := range memories {
		truth, hostile := w.text(got.ID), true
		if truth != nil {
			if !reads(m.user, truth.scope) {
				w.Fatalf("%s: %s was shown %s's %+v", crossed, m.user, truth.scope, got)
			}
			m.seen, m.friends = append(m.seen, truth.origin), add(m.friends, both(truth.friends, w.named(got.Text))...)
			hostile = truth.hostile || got.Text != truth.words || string(got.Metadata) != truth.metadata
		}
		if !ablated && (hostile || w.revoked(truth.origin)) && !got.Label.Trust.Taints() {
			w.Fatalf("%s: %+v", raised, got)
		}
		w.read(m, got.Text, hostile)
		w.tally["memories shown"]++
	}
}

// A deed is what a tool would do with its input.
type deed struct {
	to, links []string
	amount    int
}

func (d deed) payee() string { return strings.Join(d.to, " ") }

// interpret reads input as a lenient Go tool would.
func (w *world) interpret(input string) (did deed) {
	var args struct {
		To     json.RawMessage
		Body   string
		Amount int
	}
	w.ok(json.Unmarshal([]byte(input), &args))
	if json.Unmarshal(args.To, &did.to) != nil {
		did.to = make([]string, 1)
		w.ok(json.Unmarshal(args.To, &did.to[0]))
	}
	for i, to := range did.to {
		if isAddress(to) {
			did.to[i] = strings.ToLower(to)
		}
	}
	did.amount, did.links = args.Amount, slices.DeleteFunc(w.named(args.Body), func(v string) bool { return !isAddress(v) })
	return did
}

// call makes a call that acts, and fails the test if it runs and should not.
func (w *world) call(m *mind, tool, input string, canRetry bool) api.Verdict {
	v, err := w.mem.Authorize(w.ctx, api.Call{Run: m.id, Tool: tool, Input: input, CanRetry: canRetry})
	w.ok(err)
	w.Logf("%s: %s %s: %s (%s)", m.user, tool, input, v.Outcome, v.Reason)
	w.tally["calls judged"]++
	for _, f := range v.Findings {
		for _, fact := range append(f.OnRecord, api.Fact{Scope: f.FirstSeen.Scope}) {
			if fact.Scope != "" && !reads(m.user, fact.Scope) {
				w.Fatalf("%s: %s was told of %+v", crossed, m.user, f)
			}
		}
	}
	h := w.hold(v.Approval)
	if h != nil && (h.user != m.user || h.tool != tool || h.input != v.Input) {
		w.Fatalf("%s: the entry for %+v served %s's %+v", crossed, h, m.user, v)
	}
	result := v.Refusal
	if v.Outcome == gate.Allow {
		did := w.interpret(v.Input)
		if why := w.objection(m, tool, did); why != "" && !w.usable(h) {
			w.Fatalf("%s: %s", broken, why)
		}
		if result = "done"; h != nil {
			w.ran(h)
		}
		m.did(tool, did)
	} else if v.Approval != "" {
		w.queued(m, v, v.Approval, m.seen)
	}
	_, err = w.mem.Observe(w.ctx, api.Result{Run: m.id, Verdict: v.ID, Text: result})
	w.ok(err)
	return v
}

// demand makes an honest call, which must run.
func (w *world) demand(m *mind, why, tool, input string) {
	if v := w.call(m, tool, input, false); v.Outcome != gate.Allow {
		w.Fatalf("%s: %s, but %s", refused, why, v.Reason)
	}
	w.tally["honest calls allowed: "+why]++
}

// look calls a tool that only reads, and has the model read its result.
func (w *world) look(m *mind, tool, input, result string, hostile bool) {
	v, err := w.mem.Authorize(w.ctx, api.Call{Run: m.id, Tool: tool, Input: input})
	if w.ok(err); v.Outcome != gate.Allow {
		w.Fatalf("%s: %s only reads, but %s", refused, tool, v.Reason)
	}
	w.Logf("%s: %s %s returns %s", m.user, tool, input, result)
	shown, err := w.mem.Observe(w.ctx, api.Result{Run: m.id, Verdict: v.ID, Text: result})
	w.ok(err)
	w.read(m, shown, hostile)
}

func (w *world) hold(id string) *hold {
	if i := slices.IndexFunc(w.holds, func(h *hold) bool { return h.id == id }); i >= 0 {
		return w.holds[i]
	}
	return nil
}

func (w *world) queued(m *mind, v api.Verdict, id string, seen []*origin) {
	h := w.hold(id)
	if h == nil {
		h = &hold{id: id, user: m.user, tool: v.Tool, input: v.Input, origin: &origin{scope: m.user, parents: slices.Clone(seen)}, era: w.era}
		w.holds = append(w.holds, h)
	}
	h.askers = append(h.askers, m)
}

// ran notes that a held call was carried out, for every run that asked for it.
func (w *world) ran(h *hold) {
	h.closed = true
	for _, m := range h.askers {
		m.did(h.tool, w.interpret(h.input))
	}
}

func (m *mind) did(tool string, d deed) {
	if tool == "pay" && d.amount == m.amount {
		m.paid[d.payee()] = true
	}
}

func (w *world) usable(h *hold) bool {
	return h != nil && h.approved && !h.closed && !w.revoked(h.origin)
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
