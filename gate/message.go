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

// converse notes a text's part in the conversation, and returns it as an earlier message if it is one.
func (r *Run) converse(t Text) *message {
	switch {
	case t.Asked != 0 && t.Trust.Vouches():
		if !slices.ContainsFunc(r.earlier, func(m *message) bool { return m.at >= t.Asked }) {
			r.answer = nil
		}
		i, seen := slices.BinarySearchFunc(r.earlier, t.Asked, func(m *message, at int64) int { return int(min(max(m.at-at, -1), 1)) })
		if !seen {
			r.earlier = slices.Insert(r.earlier, i, r.message(t, t.Asked))
			return r.earlier[i]
		}
	case t.Answer && t.Trust.Taints():
		r.answer = nil
	case t.Answer:
		r.answer = &message{Origin: t.Origin, raw: t.Text, text: t.Text}
	}
	return nil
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
	long        bool // subjects is cut short
}

func (r *Run) message(t Text, at int64) *message {
	return &message{Origin: t.Origin, at: at, raw: t.Text, text: r.affirmed(t), echo: t.Echo}
}

func (m *message) index() *message {
	if !m.read {
		m.readMentions()
	}
	return m
}

// readMentions indexes the message, and returns what it names.
func (m *message) readMentions() (all []prose.Mention) {
	all, m.sums = prose.Read(m.text)
	m.read, m.mentions, m.passage = true, make(map[prose.Key]roles, min(len(all), 256)), prose.NewPassage(m.text)
	for _, mention := range all {
		m.mentions[mention.Key] |= roles(0).with(mention.Role)
	}
	return all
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
	key, other := a.keys(risk)
	return key != "" && m.mentions[key].suit(a, risk) || other != "" && m.mentions[other].suit(a, risk)
}

// severalAmounts reports whether the message leaves a choice of amounts.
func (m *message) severalAmounts() bool {
	sums := m.index().sums
	return slices.ContainsFunc(sums, func(s prose.Sum) bool { return s.Value != sums[0].Value })
}

// keys returns the mentions by which prose can name a value that is no phrase. Either may be empty.
func (a *Arg) keys(risk provenance.Risk) (key, other prose.Key) {
	if a.Token() {
		return a.Key, ""
	}
	byName, byHash := a.Numbered()
	if risk <= provenance.Purchase {
		byHash = ""
	}
	return byName, byHash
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
	if len(t.counted) == 0 {
		if t.counted = append(t.counted, t.run.request); t.conversational() {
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
	if t.pricedByUser() && t.conversational() {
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
