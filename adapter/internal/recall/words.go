package recall

import (
	"context"

	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/adapter/internal/wordindex"
)

// maxByWords is the most hits of each sort that words alone propose.
const maxByWords = 64

// A match is how one scope's memories suit the words of a query.
type match struct {
	*scopeIndex
	scores wordindex.Scores
}

// matchWords scores the reader's scopes, and returns the IDs of the best memories: trusted
// ones and others apart, so that neither crowds the other out.
func (s *search) matchWords(ctx context.Context, snap *state.Snapshot) (best []string, err error) {
	if s.Documents {
		return nil, nil
	}
	terms := wordindex.Terms(s.Text)
	if len(terms) == 0 && !s.forPrompt {
		return nil, nil
	}
	s.matches = map[string]match{}
	for _, scope := range s.who.Scopes() {
		x, err := s.index(ctx, snap, scope, s.shown)
		if err != nil {
			return nil, err
		}
		if x != nil {
			ids, err := s.matchScope(snap, x, terms)
			if err != nil {
				return nil, err
			}
			best = append(best, ids...)
		}
	}
	return best, nil
}

func (s *search) matchScope(snap *state.Snapshot, x *scopeIndex, terms []wordindex.Term) (best []string, err error) {
	live := func(id string) (bool, error) {
		stored, err := snap.Point(id)
		return stored.Record == nil || stored.Live(), err // the index can be ahead of the snapshot
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	scores, limit := x.words.Search(terms), min(s.wanted(), maxByWords)
	s.matches[x.scope] = match{x, scores}
	if best, err = scores.Best(limit, true, live); err != nil || !s.MinTrust.Taints() {
		return best, err
	}
	others, err := scores.Best(limit, false, live)
	if s.forPrompt && x.scope == s.who.Scope {
		others = append(others, x.words.Sample(samples)...)
	}
	return append(best, others...), err
}

// compare fills in how a candidate suits the query's words.
func (s *search) compare(c *candidate) {
	m, ok := s.matches[c.Scope]
	if !ok {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if c.words = m.scores.Of(c.ID); s.forPrompt {
		c.overlap = m.scores.Overlap(c.ID)
	}
}

// newTerms returns the terms of an answer that its question lacks.
func (s *search) newTerms(c *candidate) []wordindex.Term {
	terms, m := wordindex.Terms(c.Text), s.matches[c.Scope]
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.words.Beyond(c.overlap.Question, terms)
}
