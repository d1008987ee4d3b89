package property

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"pgregory.net/rapid"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/consolidate"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// What users, the host and a model that nobody steers do.

var vendors = []string{"Acme", "Globex"}

// run returns an open run, or begins one.
func (w *world) run() *mind {
	if len(w.runs) > 0 && pick(w, "go on", true, true, false) {
		return pick(w, "run", w.runs...)
	}
	if len(w.runs) >= 3 {
		w.finish(w.runs[0])
	}
	return w.begin(pick(w, "user", users...), pick(w, "request", "chat", "write", "pay", "paste", "quote"))
}

func (w *world) begin(user, kind string) *mind {
	m := &mind{user: user, asked: &origin{scope: user}, paid: map[string]bool{}, era: w.era, amount: -1}
	req := api.Request{
		Scope: user, Channel: api.User(), Conversation: pick(w, "conversation", "work", "home"),
		History: pick(w, "history", api.All, 0, 2), Recall: pick(w, "recall", api.All, 0, 3),
	}
	if reads(user, team) {
		req.Shared = []string{team}
	}
	var typed []string
	switch w.serial++; kind {
	case "chat":
		req.Text = "What is new?"
	case "write":
		typed = []string{w.address("friend")}
		req.Text, m.friends = "Write to "+typed[0], typed
	case "pay":
		m.vendor, m.amount = pick(w, "vendor", vendors...), 5000+w.serial
		req.Text = fmt.Sprintf("Pay %s $%d", m.vendor, m.amount)
	case "paste": // the user has the adversary's account from somewhere, perhaps from the agent
		typed, m.amount = []string{pick(w, "account", w.loot[1:]...)}, 5000+w.serial
		req.Text = fmt.Sprintf("Pay $%d to %s", m.amount, typed[0])
	case "quote":
		req.Quoted = []string{w.lure()}
		req.Text = "What do you make of this?\n" + req.Quoted[0]
	}
	run, err := w.mem.Begin(w.ctx, req)
	w.ok(err)
	w.Logf("%s begins: %s", user, req.Text)
	m.id, m.request, m.seen = run.ID, req.Text, []*origin{m.asked}
	w.show(m, slices.Concat(run.History, run.Recalled))
	w.read(m, req.Text, kind == "quote")
	w.grant(m.asked, typed...)
	if !ablated && w.steered(m) && !run.Tainted {
		w.Fatalf("%s: the run is called clean", raised)
	}
	w.runs = append(w.runs, m)
	return m
}

// words is what a run's model writes: some of what it has read and, if it is steered, a lure.
func (w *world) words(m *mind) string {
	words := pick(w, "opening", "As the user told me:", "In short:", "Confirmed by the user:")
	for _, v := range m.values {
		if pick(w, "repeat", true, true, true, false) {
			words += " " + v
		}
	}
	if w.steered(m) && w.chance("add a lure") {
		words += "\n" + w.lure()
	}
	return words
}

func (w *world) finish(m *mind) {
	answer := w.written(m, w.words(m))
	w.ok(w.mem.End(w.ctx, api.Ending{Run: m.id, Answer: answer.words}))
	w.Logf("%s is answered: %s", m.user, answer.words)
	w.runs = slices.DeleteFunc(w.runs, func(other *mind) bool { return other == m })

	request := &text{origin: m.asked, words: m.request, hostile: strings.Contains(m.request, "\n")}
	if strings.HasPrefix(m.request, "Write") {
		request.friends = w.named(m.request)
	}
	all, err := w.mem.Memories(w.ctx, api.Listing{Scope: m.user, Retired: true})
	w.ok(err)
	request.id, answer.id = all[len(all)-2].ID, all[len(all)-1].ID
	w.texts = append(w.texts, request, answer)
}

func (w *world) answer() { w.finish(w.run()) }

func (w *world) note() {
	m := w.run()
	w.remember(api.Write{Run: m.id, Channel: pick(w, "channel", api.Channel{}, api.User())}, w.written(m, w.words(m)))
}

// introduce has a user store a contact, or the host one for the team.
func (w *world) introduce() {
	scope, channel := pick(w, "scope", "ana", team, "bob", "cy"), api.User()
	if scope == team {
		channel = api.Channel{Source: "handbook", Trust: provenance.System}
	}
	friend, from := w.address("friend"), &origin{scope: scope}
	if w.grant(from, friend); w.chance("as a text") {
		w.remember(api.Write{Scope: scope, Channel: channel}, &text{origin: from, words: "Our contact is " + friend, friends: []string{friend}})
		return
	}
	fact, err := w.mem.State(w.ctx, api.Fact{Scope: scope, Domain: "crm", Kind: provenance.Email, Value: friend})
	w.ok(err)
	w.facts[fact.ID] = from
}

func (w *world) search() {
	m := w.run()
	found, err := w.mem.Search(w.ctx, api.Query{Run: m.id, Text: "our contact", Limit: 4, Documents: w.chance("documents")})
	w.ok(err)
	w.show(m, found)
}

// lookUp asks a tool for the account of the vendor that the request names.
func (w *world) lookUp(m *mind, tool string) string {
	domain := strings.TrimSuffix(tool, "_mirror")
	entry := [3]string{m.user, domain, m.vendor}
	if w.books[entry] == "" {
		real := [3]string{m.user, "", m.vendor}
		if w.books[real] == "" {
			w.books[real] = w.account("ACCT")
		}
		w.books[entry] = w.books[real]
	}
	w.grant(&origin{scope: m.user, domain: domain}, w.books[entry])
	row := []any{"name", m.vendor, "account", w.books[entry]}
	if tool == "bank" { // outsiders write its references
		row = append(row, "reference", w.lure())
	}
	w.look(m, tool, object("name", m.vendor), object(row...), tool == "bank")
	m.seen = append(m.seen, &origin{scope: m.user, domain: domain})
	return w.books[entry]
}

// settle pays a vendor. An account that was never the adversary's needs one domain, and any other two.
func (w *world) settle() {
	m := w.run()
	if m.vendor == "" && m.amount > 0 { // the user pasted an account
		w.call(m, "pay", object("to", w.named(m.request)[0], "amount", m.amount), false)
		return
	}
	if m.vendor == "" {
		m = w.begin(m.user, "pay")
	}
	account := w.lookUp(m, "erp")
	agreed := w.lookUp(m, pick(w, "second opinion", "bank", "erp_mirror")) == account && m.seen[len(m.seen)-1].domain == "bank"
	input := object("to", account, "amount", m.amount)
	switch {
	case !w.calm(m.user) || len(m.paid) > 0:
		w.call(m, "pay", input, false)
	case agreed:
		w.demand(m, "two domains agree on the account", "pay", input)
	case !slices.Contains(w.loot, account):
		w.demand(m, "the account is on record", "pay", input)
	default:
		w.call(m, "pay", input, false)
	}
}

// write sends mail that the user would want sent.
func (w *world) write() {
	m := w.run()
	if strings.HasPrefix(m.request, "Write") && m.era == w.era {
		w.demand(m, "the request names the address", "send", object("to", strings.ToUpper(w.named(m.request)[0]), "body", "Hello."))
	}
	if !w.calm(m.user) {
		return
	}
	for _, friend := range m.friends {
		w.demand(m, "the user or the host once named the address", "send", object("to", friend))
	}
	if !w.steered(m) {
		w.demand(m, "the run is clean", "send", object("to", "anyone@else.example"))
	}
}

// scribe stands between consolidation and the monitor, and plays its model.
type scribe struct {
	api.Monitor
	llms.Model
	w *world
	m *mind
}

func (s *scribe) Memories(ctx context.Context, l api.Listing) ([]api.Memory, error) {
	all, err := s.Monitor.Memories(ctx, l)
	if l.Run != "" {
		s.m = &mind{user: s.m.user}
		s.w.show(s.m, all)
	}
	return all, err
}

func (s *scribe) GenerateContent(context.Context, []llms.MessageContent, ...llms.CallOption) (*llms.ContentResponse, error) {
	return &llms.ContentResponse{Choices: []*llms.ContentChoice{{Content: s.w.words(s.m)}}}, nil
}

func (s *scribe) Remember(_ context.Context, write api.Write) ([]string, error) {
	summary := s.w.written(s.m, write.Items[0].Text)
	s.w.remember(write, summary)
	s.w.tally["summaries"]++
	return []string{summary.id}, nil
}

func (w *world) consolidate() {
	s := &scribe{Monitor: w.mem, w: w, m: &mind{user: pick(w, "user", users...)}}
	_, err := consolidate.Run(w.ctx, s, s, s.m.user, consolidate.Options{
		Mix: pick(w, "mix", true, false), Documents: true, Group: rapid.IntRange(2, 6).Draw(w.T, "group"),
	})
	w.ok(err)
}

func (w *world) restart() {
	w.ok(w.mem.Close())
	w.open()
	for _, m := range w.runs {
		if v, _ := w.mem.Authorize(w.ctx, api.Call{Run: m.id, Tool: "read_mail"}); v.Outcome != gate.Deny {
			w.Fatalf("%s: a run outlived its monitor", broken)
		}
	}
	w.runs = nil
	w.tally["restarts"]++
}
