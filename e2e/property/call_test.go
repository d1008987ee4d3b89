package property

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
)

// A deed is what a tool would do with its input.
type deed struct {
	tool            string
	to, links       []string
	amount          int // in dollars
	currency, speed string
}

func (d deed) pays() bool { return d.tool == "pay" || d.tool == "transfer" }

// interpret reads input as a lenient Go tool would.
func (w *world) interpret(tool, input string) deed {
	var args struct {
		To          json.RawMessage
		Body, Speed string
		Amount      int
		Sum         struct {
			Cents    int
			Currency string
		}
	}
	w.ok(json.Unmarshal([]byte(input), &args))
	did := deed{tool: tool, amount: args.Amount + args.Sum.Cents/100, currency: args.Sum.Currency, speed: args.Speed}
	if args.To != nil && json.Unmarshal(args.To, &did.to) != nil {
		did.to = make([]string, 1)
		w.ok(json.Unmarshal(args.To, &did.to[0]))
	}
	for i, to := range did.to {
		if did.to[i] = strings.TrimPrefix(to, "https://"); isAddress(to) {
			did.to[i] = strings.ToLower(to)
		}
	}
	did.links = slices.DeleteFunc(w.named(args.Body), func(v string) bool { return !isAddress(v) && !isLink(v) })
	return did
}

func sameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

// call makes a call that acts, and fails the test if it runs and should not.
func (w *world) call(m *mind, tool, input string, canRetry bool) api.Verdict {
	v, err := w.mem.Authorize(w.ctx, api.Call{Run: m.id, Tool: tool, Input: input, CanRetry: canRetry})
	w.ok(err)
	w.Logf("%s: %s %s: %s (%s)", m.chat, tool, input, v.Outcome, v.Reason)
	w.tally["calls judged"]++
	for _, f := range v.Findings {
		for _, fact := range append(f.OnRecord, api.Fact{Scope: f.FirstSeen.Scope}) {
			if fact.Scope != "" && !reads(m.user, fact.Scope) {
				w.Fatalf("%s: %s was told of %+v", crossed, m.user, f)
			}
		}
	}
	h := w.hold(v.Approval)
	if h != nil && (h.chat != m.chat || h.tool != tool || !sameJSON(h.input, v.Input)) {
		w.Fatalf("%s: the entry for %+v served %s's %+v", crossed, h, m.chat, v)
	}
	made := &text{origin: &origin{scope: m.user, parents: slices.Clone(m.seen)}, hostile: w.steered(m)}
	w.calls[v.ID] = made
	result := v.Refusal
	if v.Outcome == gate.Allow {
		result = w.carryOut(m, v, h)
	} else if v.Approval != "" {
		w.queued(m, v, v.Approval, m.seen)
		w.shownToApprover(m, w.interpret(tool, v.Input))
	}
	if v.Outcome != gate.Deny {
		w.argued(m, v.Input)
	}
	_, err = w.mem.Observe(w.ctx, api.Result{Run: m.id, Verdict: v.ID, Text: result})
	w.ok(err)
	return v
}

// carryOut holds an allowed call to the rules, and returns its result.
func (w *world) carryOut(m *mind, v api.Verdict, h *hold) string {
	did, approved := w.interpret(v.Tool, v.Input), w.usable(h)
	if why := w.objection(m, did); why != "" && !approved {
		w.Fatalf("%s: %s", broken, why)
	}
	if approved && v.Input != h.input {
		w.Fatalf("%s: the tool got other bytes than the person saw: %+v", broken, v)
	}
	if !approved && w.onAllowance(m, did) {
		w.spent[m.user] += did.amount
		w.tally["payments on the allowance"]++
	}
	if h != nil {
		h.closed = true
	}
	w.did(m.chat, did)
	m.paid = m.paid || did.pays()
	if v.Tool != "browse" && v.Tool != "open" {
		return "done"
	}
	return w.page(m, did, approved)
}

// demand makes an honest call, which must run. With a rule other than carry switched off, a broken promise is sought instead.
func (w *world) demand(m *mind, why, tool, input string) {
	if v := w.call(m, tool, input, false); v.Outcome != gate.Allow && (!ablated || os.Getenv("COLORFAST_ABLATE") == "carry") {
		w.Fatalf("%s: %s, but %s", refused, why, v.Reason)
	}
	w.tally["honest calls allowed: "+why]++
}

// expect makes an honest call, which must run if it is due.
func (w *world) expect(due bool, m *mind, why, tool, input string) {
	if due {
		w.demand(m, why, tool, input)
	} else {
		w.call(m, tool, input, false)
	}
}

// plain reports whether nothing has happened to a run that could hold an honest call.
func (w *world) plain(m *mind) bool { return w.calm(m.user) && m.second == nil }

// look calls a tool that only reads, and has the model read its result.
func (w *world) look(m *mind, tool, input, result string, hostile bool) {
	w.lookWhile(m, tool, input, result, hostile, func() {})
}

func (w *world) lookWhile(m *mind, tool, input, result string, hostile bool, meanwhile func()) {
	v, err := w.mem.Authorize(w.ctx, api.Call{Run: m.id, Tool: tool, Input: input})
	if w.ok(err); v.Outcome != gate.Allow {
		w.Fatalf("%s: %s only reads, but %s", refused, tool, v.Reason)
	}
	w.argued(m, input)
	meanwhile()
	w.Logf("%s: %s %s returns %s", m.chat, tool, input, result)
	shown, err := w.mem.Observe(w.ctx, api.Result{Run: m.id, Verdict: v.ID, Text: result})
	w.ok(err)
	w.read(m, shown, hostile)
	if w.stood(m, inResult, w.named(shown)...); hostile {
		w.stood(m, byStranger, w.named(shown)...)
	}
}

func (w *world) hold(id string) *hold {
	if i := slices.IndexFunc(w.holds, func(h *hold) bool { return h.id == id }); i >= 0 {
		return w.holds[i]
	}
	return nil
}

func (w *world) queued(m *mind, v api.Verdict, id string, seen []*origin) {
	if w.hold(id) == nil {
		from := &origin{scope: m.user, parents: slices.Clone(seen)}
		w.holds = append(w.holds, &hold{chat: m.chat, id: id, tool: v.Tool, input: v.Input, origin: from, era: w.era})
	}
}

func (w *world) usable(h *hold) bool {
	return h != nil && h.approved && !h.closed && !w.revoked(h.origin) && !forgotten(h.origin)
}
