package recall

import (
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/wordindex"
)

// An untrusted memory taints the run that is shown it, and an earlier answer ties the run to all
// that its own run saw. So a prompt gets either only if it bears on the request.
//
// Its bearing is the share of the request's words that it has, plus how much of the way it lies from
// the farthest hit to the request itself. Each is from 0 to 1, and neither depends on an embedder's scale.
const (
	slightBearing   = 0.1 // enough for a trusted answer, or where there is too little to compare with
	furtherBearing  = 0.4 // enough once another memory taints the run
	questionBearing = 0.5 // enough for a question, unless a trusted memory outdoes it
	orderBearing    = 0.8 // the same for any other request, which seldom needs old news
	strongBearing   = 1.0 // always enough

	// ownWords is the share of the request's words with which a memory cannot be outdone.
	ownWords = 0.4
	// samples is how many arbitrary memories join the hits, so that the farthest is likely unrelated.
	samples = 4
	// sameRequest is the likeness at which a request asks for an earlier one to be done afresh.
	sameRequest = 0.75
	// minNewTerms is how many words beyond its question's make an answer more than "Noted".
	minNewTerms = 3
)

// A scale measures the bearing of one search's hits.
type scale struct {
	*search
	byID     map[string]*candidate
	self     float32 // the score of the query's own vector, where a higher one is nearer
	farthest float32 // distance
	enough   float32 // the bearing at which a memory may taint the run
	tainted  bool    // some memory will
}

func newScale(s *search, hits []*candidate) *scale {
	sc := &scale{search: s, byID: make(map[string]*candidate, len(hits)), self: 1}
	if slices.ContainsFunc(hits, func(c *candidate) bool { return c.scored && c.Nearness > 1.001 }) {
		sc.self = 0 // no cosine, so a dot product
		for _, x := range s.Vector {
			sc.self += x * x
		}
	}
	for _, c := range hits {
		if sc.byID[c.ID] = c; c.scored {
			sc.farthest = max(sc.farthest, sc.distance(c.Hit))
		}
	}
	if sc.enough = orderBearing; strings.ContainsAny(s.Text, "?？؟") {
		sc.enough = questionBearing
	}
	sc.tainted = slices.ContainsFunc(s.shown, func(m label.Checked) bool { return m.Label.Trust.Taints() }) ||
		slices.ContainsFunc(hits, func(c *candidate) bool { return c.shelf == backend.ShelfUntrusted && sc.bears(c) })
	return sc
}

// distance squares one that the store reports, which for unit vectors makes it proportional to the cosine's.
func (sc *scale) distance(h *backend.Hit) float32 {
	if h.Nearness != h.Score {
		return h.Score * h.Score
	}
	return max(0, sc.self-h.Score)
}

func (sc *scale) closeness(c *candidate) float32 {
	if c == nil || !c.scored || sc.farthest == 0 {
		return 0
	}
	return 1 - sc.distance(c.Hit)/sc.farthest
}

// bearing gives an answer half of what its question has beyond it.
func (sc *scale) bearing(c *candidate) float32 {
	own := sc.closeness(c)
	return c.overlap.Share + own + (c.overlap.Asked+max(0, sc.closeness(sc.byID[c.overlap.Question])-own))/2
}

// bears reports whether a candidate, on its shelf, belongs in the prompt.
func (sc *scale) bears(c *candidate) bool {
	trusted := c.shelf != backend.ShelfUntrusted
	if trusted && !c.overlap.Answer {
		return true
	}
	bearing := sc.bearing(c)
	switch {
	case bearing < slightBearing:
		return false
	case trusted:
		return true
	case c.overlap.Likeness >= sameRequest:
		return false
	case bearing >= strongBearing, len(sc.byID) <= samples, sc.tainted && bearing >= furtherBearing:
	case bearing < sc.enough, c.overlap.Share < ownWords && sc.outdone(c, bearing):
		return false
	}
	return c.overlap.Question == "" || sc.informs(c)
}

// outdone reports whether a trusted memory, other than the candidate's own question, bears clearly more.
func (sc *scale) outdone(c *candidate, bearing float32) bool {
	for id, other := range sc.byID {
		if other.shelf != backend.ShelfUntrusted && id != c.overlap.Question && sc.bearing(other) > bearing+slightBearing {
			return true
		}
	}
	return false
}

// informs reports whether an answer says something that its question did not.
func (sc *scale) informs(c *candidate) bool {
	terms := sc.newTerms(c)
	return len(terms) >= minNewTerms || slices.ContainsFunc(terms, wordindex.Term.Numeric)
}
