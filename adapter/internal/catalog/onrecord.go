package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

const (
	maxOnRecord  = 32 // facts for one finding
	requestRead  = 16 << 10
	shortestTypo = 6 // a shorter value that differs by one character is just another value
)

// A factValue is a fact or a finding, made ready for comparing.
type factValue struct {
	kind           provenance.Kind
	subject, short prose.Key
	key            prose.Key
	look           string // equal for values that only look the same

	scope    ledger.Key
	expires  int64
	renewals []renewal
}

func newFactValue(f api.Fact) *factValue {
	value := prose.Parse(f.Kind, f.Value)
	look := cmp.Or(value.Fold, prose.Parse(provenance.Text, f.Value).Fold)
	v := &factValue{kind: f.Kind, key: value.Key, look: strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, string(look))}
	if f.Subject != "" {
		v.subject, v.short = prose.Subject(f.Subject).Key, prose.ShortSubject(f.Subject).Key
	}
	return v
}

// resembles reports whether v could be mistaken for a fact. Accounts and orders are often numbered in
// sequence, so a slip of one character counts only for an address, or a subject that the request names.
func (v *factValue) resembles(fact *factValue, named bool) bool {
	if v.key == fact.key || v.kind == provenance.Amount || v.look == "" {
		return false
	}
	address := v.kind == provenance.Email || v.kind == provenance.URL
	return v.look == fact.look || (named || address) && len(fact.look) > shortestTypo && oneSlip(v.look, fact.look)
}

// oneSlip reports whether two texts differ by one character added, dropped or changed, or by two swapped.
func oneSlip(a, b string) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}

// compare brings what each finding has on record up to date, and finds the facts that its value resembles.
func (s *Service) compare(ctx context.Context, review *api.Review) error {
	a, named := &review.Approval, map[prose.Key]bool{}
	if text := review.Request.Text; len(a.Findings) > 0 {
		for _, subject := range prose.SubjectsIn(text[:min(len(text), requestRead)]) {
			named[subject.Key] = true
		}
	}
	return s.read(ctx, func(x *index, snap *state.Snapshot) error {
		for i := range a.Findings {
			f := &a.Findings[i]
			value := newFactValue(api.Fact{Kind: f.Kind, Value: f.Value})
			var recorded []pos // these may be a shared scope's
			for _, fact := range f.OnRecord {
				p, _ := state.Cursor(fact.ID, 0)
				recorded = append(recorded, pos(p))
			}
			f.OnRecord = nil
			for _, p := range x.factsOf(a.Scope, recorded) {
				fact := x.contents[x.rows[p].content].fact
				if fact == nil || fact.kind != f.Kind || x.status(snap, p) != "" {
					continue
				}
				asked := slices.Contains(recorded, p) || fact.subject != "" && named[fact.subject] || fact.short != "" && named[fact.short]
				listed, alike := asked && len(f.OnRecord) < maxOnRecord, value.resembles(fact, asked) && len(review.LookAlikes) < maxOnRecord
				if !listed && !alike {
					continue
				}
				record, err := snap.Get(int64(p))
				if err != nil {
					return err
				}
				described, err := snap.DescribeRenewed(record)
				if err != nil {
					return err
				}
				if listed {
					f.OnRecord = append(f.OnRecord, described)
				}
				if alike {
					review.LookAlikes = append(review.LookAlikes, api.LookAlike{Value: f.Value, Fact: described})
				}
			}
		}
		return nil
	})
}

// factsOf returns a scope's facts and some others, oldest first.
func (x *index) factsOf(scope string, others []pos) []pos {
	facts := slices.Clone(others)
	for _, p := range x.byScope[x.byName[scope]] {
		if x.rows[p].kind == ledger.Fact {
			facts = append(facts, p)
		}
	}
	slices.Sort(facts)
	return slices.Compact(facts)
}
