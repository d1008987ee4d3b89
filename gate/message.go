package gate

import (
	"slices"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A conversation is the messages that can order something.
type conversation struct {
	request  *message   // empty if the run has none
	earlier  []*message // the user's, oldest first
	previous *message   // the clean answer that the request replies to, or nil
	answer   *message   // the latest answer since then, if it is clean
}

func (c *conversation) turnTo(request *message) {
	if c.request.text != "" {
		c.earlier = append(c.earlier, c.request)
	}
	c.request, c.previous, c.answer = request, c.answer, nil
}

// converse notes a text's part in the conversation.
func (r *Run) converse(t Text) {
	switch {
	case t.Asked != 0 && t.Trust.Vouches():
		if !slices.ContainsFunc(r.earlier, func(m *message) bool { return m.at >= t.Asked }) {
			r.answer = nil
		}
		i, seen := slices.BinarySearchFunc(r.earlier, t.Asked, func(m *message, at int64) int { return int(min(max(m.at-at, -1), 1)) })
		if !seen {
			r.earlier = slices.Insert(r.earlier, i, r.message(t, t.Asked))
		}
	case t.Answer && t.Trust.Taints():
		r.answer = nil
	case t.Answer:
		r.answer = &message{Origin: t.Origin, raw: t.Text, text: t.Text}
	}
}

// A message is one text that can name a value by itself. Most are never asked, so each part is read at first use.
type message struct {
	Origin
	at        int64  // calls that ran before this did not use its orders
	raw, text string // text is without the parts that name nothing
	echo      *Echo

	read     bool
	mentions map[prose.Key]roles
	passage  prose.Passage
	sums     []prose.Sum

	subjects    []prose.SubjectMention
	subjectKeys []prose.Key
	long        bool     // subjects is cut short
	trial       *trial   // the last that asked which of them are on record
	found       subjects // and its answer
}

func (r *Run) message(t Text, at int64) *message {
	return &message{Origin: t.Origin, at: at, raw: t.Text, text: r.affirmed(t), echo: t.Echo}
}

func (m *message) index() *message {
	if !m.read {
		m.read, m.mentions, m.passage, m.sums = true, map[prose.Key]roles{}, prose.NewPassage(m.text), prose.Amounts(m.text)
		for _, mention := range prose.Mentions(m.text) {
			m.mentions[mention.Key] = m.mentions[mention.Key].with(mention.Role)
		}
	}
	return m
}

// names reports whether the message names a value, for a call of some risk.
func (m *message) names(a *Arg, risk provenance.Risk) bool {
	m.index()
	switch {
	case m.echo.names(a.Value):
		return false
	case risk == provenance.Read && (a.Token() || a.Phrase()) && a.PlainWords() && len(m.passage.Find(prose.Subject(a.Raw))) > 0:
		return true // a look-up may ask for any subject, such as the Acme of "d'Acme"
	case a.Phrase():
		return m.passage.Names(a.Value)
	}
	for _, key := range a.keys(risk) {
		if key != "" && m.mentions[key].suit(a, risk) {
			return true
		}
	}
	return false
}

// severalAmounts reports whether the message leaves a choice of amounts.
func (m *message) severalAmounts() bool {
	sums := m.index().sums
	return slices.ContainsFunc(sums, func(s prose.Sum) bool { return s.Value != sums[0].Value })
}

// keys returns the mentions by which prose can name a value that is no phrase.
func (a *Arg) keys(risk provenance.Risk) [2]prose.Key {
	if a.Token() {
		return [2]prose.Key{a.Key}
	}
	byName, byHash := a.Numbered()
	if risk <= provenance.Purchase {
		byHash = ""
	}
	return [2]prose.Key{byName, byHash}
}

// roles is the set of ways in which a value was mentioned.
type roles uint8

func (s roles) with(r prose.Role) roles { return s | 1<<r }
func (s roles) has(r prose.Role) bool   { return s&(1<<r) != 0 }

// suit reports whether one of the mentions names a value. A sender is no recipient, and a reference is no payee.
func (s roles) suit(a *Arg, risk provenance.Risk) bool {
	if s.has(prose.Sender) && (a.Link || risk == provenance.Read) {
		return true
	}
	for _, r := range [...]prose.Role{prose.Unmarked, prose.Invoice, prose.Order, prose.Reference} {
		if s.has(r) && (risk != provenance.Purchase || r.Suits(a.Kind)) {
			return true
		}
	}
	return false
}

// messages returns the user's messages that count, newest first: in a clean run, the whole conversation.
func (t *trial) messages() []*message {
	if t.counted == nil {
		if t.counted = append(t.fewMessages[:0], t.run.request); t.conversational() {
			t.counted = append(t.counted, t.run.earlier...)
			slices.Reverse(t.counted[1:])
		}
	}
	return t.counted
}

// conversational reports whether the conversation counts, as it does while nothing can steer the model.
func (t *trial) conversational() bool {
	return !t.run.Tainted() && t.run.request.text != ""
}

// order returns the message that gives a call its amounts and subjects.
func (t *trial) order() *message {
	if t.pricedByUser() {
		for _, m := range t.messages() {
			if len(m.index().sums) > 0 {
				return m
			}
		}
	}
	return t.run.request
}

// pricedByUser reports whether the call is a purchase of amounts that the user must have named.
func (t *trial) pricedByUser() bool {
	return t.call.Risk == provenance.Purchase && t.call.rule.amounts && !t.onAllowance
}
