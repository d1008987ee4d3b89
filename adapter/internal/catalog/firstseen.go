package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A verdict knows only when its own run first saw a value. The user's records may have an earlier
// text: one that another verdict gave, one that a tainted run wrote, or any untrusted memory.

type sighting struct {
	scope name
	value string // folded
}

func (x *index) addSightings(scope name, findings []ledger.Finding) {
	for _, f := range findings {
		if len(f.FirstSeen) == 0 || f.Kind == provenance.Amount {
			continue
		}
		at, seen := sighting{scope, fold(f.Value)}, pos(f.FirstSeen[0])
		if first, known := x.firstSeen[at]; !known || seen < first || x.rows[first].is(erased) {
			x.firstSeen[at] = seen
		}
	}
}

// dateFindings moves each finding's FirstSeen back to the earliest in the user's records.
// The same amount in another conversation is chance, so amounts stay.
func (s *Service) dateFindings(ctx, store context.Context, a *api.Approval, verdict pos) error {
	for i := range a.Findings {
		f := &a.Findings[i]
		if f.Kind == provenance.Amount || f.Value == "" {
			continue
		}
		before, err := state.Cursor(f.FirstSeen.Record, int64(verdict))
		if err != nil {
			return err
		}
		spelling, value := fold(f.Value), prose.Parse(f.Kind, f.Value)
		words := sign(spelling)
		earlier, _ := s.search(store, func(x *index, _ *state.Snapshot) (untrusted []pos) { // what the store does not give is left out
			for _, p := range x.byScope[x.byName[a.Scope]] {
				if r := &x.rows[p]; int64(p) < before && r.kind == ledger.Memory && r.trust.Taints() && !r.is(gone) && x.contents[r.content].mayName(words) {
					untrusted = append(untrusted, p)
				}
			}
			return untrusted
		}, func(text string) bool { return names(text, spelling) })

		err = s.read(ctx, func(x *index, snap *state.Snapshot) error {
			if p, known := x.firstSeen[sighting{x.byName[a.Scope], spelling}]; known && !x.rows[p].is(erased) {
				earlier = append(earlier, p)
			}
			key := snap.Keys.Sighted(a.Scope, a.Conversation, value.Fold)
			sighted, err := snap.First(key, func(r *ledger.Record) bool { return r.Trust.Taints() && r.Kind != ledger.Verdict })
			if err != nil {
				return err
			}
			if sighted != nil {
				earlier = append(earlier, pos(sighted.Pos))
			}
			if len(earlier) == 0 || int64(slices.Min(earlier)) >= before {
				return nil
			}
			first, err := snap.Get(int64(slices.Min(earlier)))
			if err == nil {
				f.FirstSeen = state.LabelOf(first)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// names reports whether a value stands in a text by itself, and not as part of a longer word or number.
func names(text, value string) bool {
	joins := func(i int) bool {
		return 0 <= i && i < len(text) && inWord(rune(text[i]))
	}
	continues := func(i, step int) bool { return joins(i) || joins(i+step) && strings.IndexByte("-._@", text[i]) >= 0 }
	for from := 0; ; {
		i := strings.Index(text[from:], value)
		if i < 0 {
			return false
		}
		if i += from; !continues(i-1, -1) && !continues(i+len(value), 1) {
			return true
		}
		from = i + 1
	}
}
