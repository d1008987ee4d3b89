package gate

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

const office = `
authors: ["*@initech.example", Bob]
marks: {kr: NOK}
known: {email: ["*@initech.example"], currency: [EUR]}
tools:
  mail:     {risk: read, returns: {domain: mail, closed: true, rows: items, author: from}}
  search:   {risk: read}
  vendor:   {risk: read, args: {note: free}, returns: {domain: erp, subject: name, vouch: {account: "id:account", due: amount, ".": "name:vendor"}}}
  note:     {risk: local, args: {folder: "name:folder", text: free}}
  browse:   {risk: nav, args: {input: url}}
  open:     {risk: nav, args: {url: url}, follow: site}
  hit:      {risk: nav, args: {url: url, note: free}, follow: seen}
  send:     {risk: effect, args: {to: email, body: free, html: [true, false], user: "name:user", ticket: "id:ticket"}}
  quote:    {risk: effect, args: {to: email, amount: amount, currency: currency}}
  pay:      {risk: purchase, args: {from: "id:account", to: "id:account", amount: amount, memo: free}}
  wire:     {risk: purchase, args: {iban: iban, amount: amount}}
  refund:   {risk: purchase, args: {order: "id:order", amount: amount}}
  tip:      {risk: purchase, args: {to: "id:account", amount: amount}, allowance: 100}
  charge:   {risk: purchase, args: {to: "id:account", amount: cents, currency: currency}}
  topup:    {risk: purchase, args: {to: "id:account", amount: cents}}
  swap:     {risk: purchase, args: {order: "id:order", item: "id:item"}}
  delete:   {risk: destructive, args: {id: "id:file", why: free}}
  upgrade:  {risk: purchase, args: {order: "id:order"}}
  shred:    {risk: destructive, args: {id: "id:file"}}
  password: {risk: credential, args: {user: email, why: free}}
`

// A world plays a conversation through a gate, and keeps what the ledger would.
type world struct {
	*testing.T
	gate  *Gate
	run   *Run
	clock int64
	last  *Call
	j     Judgement
	fails string // the question that the ledger cannot answer

	facts             []stored
	sighted, declined map[prose.Key]Origin
	written           map[prose.Key]Origin
	leads             map[prose.Key]Leads
	acts              []Act
	spent             []string
}

type stored struct {
	Fact
	value    prose.Value
	origin   Origin
	replaces bool
}

func newWorld(t *testing.T, policy string) *world {
	g := mustGate(t, policy)
	return &world{T: t, gate: g, run: g.NewRun(), sighted: map[prose.Key]Origin{}, declined: map[prose.Key]Origin{},
		written: map[prose.Key]Origin{}, leads: map[prose.Key]Leads{}}
}

func (w *world) now() Origin {
	w.clock += 2
	return Origin{At: w.clock, Ref: int(w.clock)}
}

var errLedger = errors.New("the ledger is down")

func (w *world) answers(question string) error {
	if w.fails == question {
		return errLedger
	}
	return nil
}

func (w *world) Standing(v prose.Value) (Standing, error) {
	s := Standing{Sighted: w.sighted[v.Fold], Declined: w.declined[v.Fold]}
	for _, f := range w.facts {
		if f.value.Key == v.Key {
			s.Facts, s.Named = append(s.Facts, f.Fact), s.Named.orEarlier(f.origin)
		}
	}
	return s, w.answers("Standing")
}

func (w *world) About(subjects []prose.Key) (facts []Fact, err error) {
	for _, f := range w.facts {
		if slices.Contains(subjects, prose.Subject(f.Subject).Key) || slices.Contains(subjects, prose.ShortSubject(f.Subject).Key) {
			facts = append(facts, f.Fact)
		}
	}
	return facts, w.answers("About")
}

func (w *world) Replaces(f Fact) (bool, error) {
	return slices.ContainsFunc(w.facts, func(s stored) bool { return s.Ref == f.Ref && s.replaces }), w.answers("Replaces")
}

func (w *world) Acts(after int64) ([]Act, error) {
	return slices.DeleteFunc(slices.Clone(w.acts), func(a Act) bool { return a.At <= after }), w.answers("Acts")
}

func (w *world) Spent(string) ([]string, error)     { return w.spent, w.answers("Spent") }
func (w *world) Leads(v prose.Value) (Leads, error) { return w.leads[v.Key], w.answers("Leads") }

func (w *world) Written(_ prose.Value, folds []prose.Key) (first Origin, err error) {
	for _, fold := range folds {
		first = first.orEarlier(w.written[fold])
	}
	return first, w.answers("Written")
}

// play runs a script, a step to a line. A call is "TOOL INPUT => WANT", where WANT is allow, or the cause for which it is held.
func (w *world) play(script string) {
	w.Helper()
	for line := range strings.Lines(script) {
		verb, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		text = strings.ReplaceAll(text, "⏎", "\n")
		switch verb {
		case "":
		case "user:":
			w.run.Ask(Text{Origin: w.now(), Text: text, Trust: provenance.UserHistory})
		case "history:": // the user said it in an earlier run
			o := w.now()
			w.run.See(Text{Origin: o, Text: text, Trust: provenance.UserHistory, Asked: o.At})
		case "answer:":
			w.run.See(Text{Origin: w.now(), Text: text, Trust: min(provenance.Agent, w.run.Lowest()), Answer: true})
		case "system:":
			w.run.See(Text{Origin: w.now(), Text: text, Trust: provenance.System})
		case "result:": // a trusted tool's prose, with the last call's arguments as its echo
			w.run.See(Text{Origin: w.now(), Text: text, Trust: provenance.TrustedTool, Echo: w.last.Read(text).Echo})
		case "elsewhere:": // the user said it in another conversation
			w.run.See(Text{Origin: w.now(), Text: text, Trust: provenance.UserHistory, Elsewhere: true})
		case "page:":
			w.run.See(Text{Origin: w.now(), Text: text, Trust: provenance.External})
		case "recalled:":
			w.run.See(Text{Origin: w.now(), Text: text, Trust: provenance.External, Elsewhere: true})
		case "withdrawn:":
			w.run.See(Text{Origin: w.now(), Text: text, Trust: provenance.External, Withdrawn: true})
		case "sighted:":
			for fold := range prose.Resemblances(text) {
				w.sighted[fold] = w.now()
			}
		case "declined:":
			w.declined[prose.Parse(prose.AnyID, text).Fold] = w.now()
		case "fact:":
			w.state(strings.Split(text, "|"))
		case "ran:": // by an approval; with no text, its record was erased
			tool, input, _ := strings.Cut(text, " ")
			w.acts = append(w.acts, Act{w.now().At, tool, input})
		case "spent:":
			w.spent = append(w.spent, text)
		case "retry":
			w.run = w.gate.NewRun()
			w.run.Ask(Text{Origin: w.now(), Text: text, Trust: provenance.UserHistory})
			w.run.Retrying(w.last)
		case "<":
			w.observe(text)
		default:
			input, want, _ := strings.Cut(text, " => ")
			if err := w.judge(verb, input); err != nil {
				w.Fatal(err)
			}
			if got := strings.Replace(string(w.j.Outcome)+string(w.j.Cause), "ask", "", 1); got != want {
				w.Errorf("%s %.200s: got %s (%s), want %s", verb, input, got, w.j.Reason, want)
			}
		}
	}
}

// state takes a domain, a subject, a kind and a value, and then "replaces" or "contested".
func (w *world) state(f []string) {
	o, trust := w.now(), provenance.TrustedTool
	if f[0] == "approval" {
		trust = provenance.UserConfirmed
	}
	fact := Fact{Ref: o.Ref, Domain: f[0], Subject: f[1], Kind: provenance.Kind(f[2]), Trust: trust, Contested: slices.Contains(f[4:], "contested")}
	w.facts = append(w.facts, stored{fact, prose.Parse(fact.Kind, f[3]), o, slices.Contains(f[4:], "replaces")})
}

func (w *world) judge(tool, input string) (err error) {
	if w.last, err = w.gate.Parse(tool, input); err != nil {
		return err
	}
	if w.j, err = w.gate.Judge(w.last, w.run, w); err != nil {
		return err
	}
	now := w.now()
	for _, fold := range w.j.Written {
		w.written[fold] = w.written[fold].orEarlier(now)
	}
	if w.j.Outcome == Allow {
		w.run.Followed(w.j.Followed)
		if w.last.UsesOrder() {
			w.acts = append(w.acts, Act{now.At, tool, input})
		}
		if w.j.Allowance != "" {
			w.spent = append(w.spent, w.j.Allowance)
		}
	}
	return nil
}

// observe shows the run the last call's result, as untrusted text.
func (w *world) observe(result string) {
	now, text, reading := w.now(), Prose(result), w.last.Read(result)
	seen := Text{Origin: now, Text: text, Trust: provenance.External}
	if !w.j.Believed {
		seen.Doubted, reading.Authored = &Doubt{w.last.Tool, w.j.Doubt, reading.Statements}, nil
	}
	w.run.See(seen)
	for _, a := range reading.Authored {
		w.run.See(Text{Origin: now, Text: a.Text(), Trust: provenance.External, Authored: true, Echo: reading.Echo})
	}
	trail := w.last.Trail(text, true, w.last.Unaided(&w.j))
	for _, key := range slices.Concat(trail.Seen, trail.Site) {
		leads := w.leads[key]
		if slices.Contains(trail.Seen, key) {
			leads.Seen = leads.Seen.orEarlier(now)
		}
		if slices.Contains(trail.Site, key) {
			leads.Site = leads.Site.orEarlier(now)
		}
		w.leads[key] = leads
	}
}

func playAll(t *testing.T, scripts map[string]string) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) { newWorld(t, office).play(script) })
	}
}
