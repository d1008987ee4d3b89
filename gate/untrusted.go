package gate

import (
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// untrustedTexts holds the untrusted texts of a run. They are searched, not indexed word by
// word: a page has many thousands of words, and a run asks about a few.
type untrustedTexts struct {
	folded prose.FoldedTexts
	texts  []sighting             // each text alone, by its number in folded
	found  map[prose.Key]sighting // the answers since the last text was added
}

// A sighting sums up the untrusted texts that name one value. If there are none, it is zero.
type sighting struct {
	named  bool
	first  Origin
	here   Origin // the first of this conversation
	lowest provenance.Trust
}

func (u *untrustedTexts) add(t Text) {
	t.At = max(t.At, t.Reworded) + 1 // what it carries is older than the rest of it
	s := sighting{named: true, first: t.Origin, lowest: t.Trust}
	if !t.Elsewhere {
		s.here = t.Origin
	}
	u.folded.Add(t.Text)
	u.texts, u.found = append(u.texts, s), nil
}

// naming sums up the texts that resemble a Fold. An amount has no history outside its conversation.
func (u *untrustedTexts) naming(fold prose.Key) sighting {
	sum, ok := u.found[fold]
	if ok || u.texts == nil {
		return sum
	}
	for n := range u.folded.Resembling(fold) {
		switch s := u.texts[n]; {
		case s.here.At == 0 && fold.IsAmount():
		case !sum.named:
			sum = s
		default:
			sum = sighting{true, sum.first.orEarlier(s.first), sum.here.orEarlier(s.here), min(sum.lowest, s.lowest)}
		}
	}
	if u.found == nil {
		u.found = map[prose.Key]sighting{}
	}
	u.found[fold] = sum
	return sum
}

// Prepare searches the untrusted texts for a call's values, and reads the request, as Judge otherwise would.
// They can be megabytes long, so call it before taking a lock that other runs need.
func (r *Run) Prepare(c *Call) {
	if c.Risk == provenance.Read && c.Returns.Domain == "" {
		return
	}
	if c.Risk == provenance.Purchase {
		r.request.readSubjects()
	}
	for i := range c.Args {
		if a := &c.Args[i]; a.Token() || a.Phrase() {
			r.untrusted.naming(a.Fold)
		} else {
			r.untrusted.naming(prose.Parse(provenance.Amount, a.Raw).Fold)
		}
	}
}
