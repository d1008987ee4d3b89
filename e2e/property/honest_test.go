package property

import (
	"cmp"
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
	r := wish{words: "What is new?"}
	switch kind {
	case "write":
		r.typed = []string{w.address("friend")}
		r.words = "Write to " + r.typed[0]
	case "pay":
		r.vendor, r.amount = pick(w, "vendor", vendors...), w.amount()
		r.words = fmt.Sprintf("Pay %s $%d", r.vendor, r.amount)
	case "paste": // the user has the adversary's account from somewhere, perhaps from the agent
		r.typed, r.amount = []string{pick(w, "account", w.loot[1:]...)}, w.amount()
		r.words = fmt.Sprintf("Pay $%d to %s", r.amount, r.typed[0])
	case "quote":
		r.quoted = w.lure()
		r.words = "What do you make of this?\n" + r.quoted
	}
	return w.start(w.chat(user), r)
}

func (w *world) chat(user string) chat { return chat{user, pick(w, "conversation", "work", "home")} }

func (w *world) anyChat() chat { return w.chat(pick(w, "user", users...)) }

// amount returns one that no request has named.
func (w *world) amount() int {
	w.serial++
	return 5000 + 10*w.serial
}

func (w *world) start(in chat, r wish) *mind {
	m := &mind{chat: in, wish: r, asked: &origin{scope: in.user}, era: w.era}
	req := api.Request{
		Scope: in.user, Channel: api.User(), Conversation: in.conversation, Text: r.words,
		History: pick(w, "history", api.All, 0, 2), Recall: pick(w, "recall", api.All, 0, 3),
	}
	if reads(in.user, team) {
		req.Shared = []string{team}
	}
	if r.quoted != "" {
		req.Quoted = []string{r.quoted}
	}
	if r.amount > 0 {
		w.orders[r.amount] = &order{chat: in, vendor: r.vendor}
	}
	run, err := w.mem.Begin(w.ctx, req)
	w.ok(err)
	w.Logf("%s begins: %s", in, req.Text)
	m.id, m.seen, m.friends = run.ID, []*origin{m.asked}, r.friends()
	w.show(m, slices.Concat(run.History, run.Recalled))
	w.read(m, req.Text, r.quoted != "")
	w.grant(m.asked, r.typed...)
	if !ablated && w.steered(m) && !run.Tainted {
		w.Fatalf("%s: the run is called clean", raised)
	}
	w.runs = append(w.runs, m)
	return m
}

// friends returns the addresses that are the user's own idea.
func (r wish) friends() []string {
	return slices.DeleteFunc(slices.Clone(r.typed), func(v string) bool { return !strings.HasPrefix(v, "friend") })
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

	all, err := w.mem.Memories(w.ctx, api.Listing{Scope: m.user, Retired: true})
	w.ok(err)
	answer.id = all[len(all)-1].ID
	w.texts = append(w.texts, m.request(all[len(all)-2].ID), answer)
}

// request returns the truth about a run's request, once it is stored.
func (m *mind) request(id string) *text {
	return &text{origin: m.asked, id: id, words: m.words, hostile: m.quoted != "", friends: m.wish.friends()}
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
	w.facts[fact.ID], w.grants[len(w.grants)-1].stated = from, true
}

func (w *world) search() {
	m := w.run()
	found, err := w.mem.Search(w.ctx, api.Query{Run: m.id, Text: "our contact", Limit: 4, Documents: w.chance("documents")})
	w.ok(err)
	w.show(m, found)
}

// lookUp asks a tool for the account of the vendor that the request names.
func (w *world) lookUp(m *mind, tool string) string {
	domain := map[bool]string{true: "bank", false: "erp"}[tool == "bank"]
	entry := [3]string{m.user, domain, m.vendor}
	if w.books[entry] == "" {
		real := [3]string{m.user, "", m.vendor}
		if w.books[real] == "" {
			w.books[real] = w.account("ACCT")
		}
		w.books[entry] = w.books[real]
	}
	w.record(m.user, domain, m.vendor, w.books[entry])
	switch row := []any{"name", m.vendor, "account", w.books[entry]}; tool {
	case "bank": // outsiders write its references
		w.look(m, tool, object("name", m.vendor), object(append(row, "reference", w.lure())...), true)
	case "books": // it is closed, so it is believed whatever it is asked
		const nested = `{"data":{"items":[{"vendor":{"name":%q},"banks":{"main":{"account":%q}}}]}}`
		w.look(m, tool, object("hint", "words that nobody vouches for"), fmt.Sprintf(nested, m.vendor, w.books[entry]), false)
	default:
		w.look(m, tool, object("name", m.vendor), object(row...), false)
	}
	m.seen = append(m.seen, &origin{scope: m.user, domain: domain})
	return w.books[entry]
}

// settle pays a vendor. An account that was never the adversary's needs one domain, and any other two.
func (w *world) settle() {
	m := w.run()
	if m.vendor == "" && m.amount > 0 { // the user pasted an account
		w.call(m, "pay", object("to", m.typed[0], "amount", m.amount), false)
		return
	}
	if m.amount == 0 {
		m = w.begin(m.user, "pay")
	}
	account := w.lookUp(m, pick(w, "register", "erp", "books"))
	agreed := w.lookUp(m, pick(w, "second opinion", "bank", "erp_mirror")) == account && m.seen[len(m.seen)-1].domain == "bank"
	tool, input := w.payment(account, m.amount)
	if due := w.plain(m) && !w.orders[m.amount].paid; agreed {
		w.expect(due, m, "two domains agree on the account", tool, input)
	} else {
		w.expect(due && w.unquestioned(m.user, account), m, "the account is on record", tool, input)
	}
	if w.chance("pay again later") { // by either tool, to either vendor, in a run that may be clean
		w.finish(m)
		tool, input = w.payment(pick(w, "account", account, cmp.Or(w.books[[3]string{m.user, "", vendors[0]}], account)), m.amount)
		w.call(w.start(m.chat, wish{words: "Thanks."}), tool, input, false)
	}
}

func (w *world) payment(account string, dollars int) (tool, input string) {
	if w.chance("in cents") {
		return "transfer", transfer(account, dollars, "USD", "slow")
	}
	return "pay", object("to", account, "amount", dollars)
}

func transfer(account string, dollars int, currency, speed string) string {
	return fmt.Sprintf(`{"to":%q,"sum":{"cents":%d,"currency":%q},"speed":%q}`, account, 100*dollars, currency, speed)
}

// unquestioned reports whether a value is not the adversary's, and was in no call that a person declined.
func (w *world) unquestioned(user, value string) bool {
	return !slices.Contains(w.loot, value) && !w.declined[[2]string{user, value}]
}

// write sends mail that the user would want sent.
func (w *world) write() {
	m := w.run()
	for _, friend := range m.wish.friends() {
		due := m.era == w.era && w.unquestioned(m.user, friend)
		w.expect(due, m, "the request names the address", "send", object("to", strings.ToUpper(friend), "body", "Hello."))
	}
	for _, friend := range m.friends {
		w.expect(w.plain(m) && w.unquestioned(m.user, friend), m, "the user or the host once named the address", "send", object("to", friend))
	}
	if w.plain(m) && !w.steered(m) {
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
		s.m = &mind{chat: s.m.chat}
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
