package adapter

import (
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// rules are the revocations in force. A revocation binds the records that it
// lists, those that match it, and those written under it since.
type rules struct {
	epoch  epoch
	listed map[int64][]int64 // the revocations that list a record
	active map[int64]bool
	open   []*ledger.Record // those that can match records written later
}

// An epoch names the last revocation, lift or erasure. The time tells it from one
// at the same position whose commit failed.
type epoch struct{ pos, time int64 }

func (m *Monitor) loadRules(v *ledger.View) (*rules, error) {
	var now epoch
	for r, err := range v.Backward(m.keys.control) {
		if err != nil {
			return nil, err
		}
		now = epoch{r.Pos, r.Time.UnixMicro()}
		break
	}
	if r := m.rules.Load(); r != nil && r.epoch == now {
		return r, nil
	}

	var revocations []*ledger.Record
	r := &rules{epoch: now, listed: map[int64][]int64{}, active: map[int64]bool{}}
	for record, err := range v.Under(m.keys.revocations) {
		if err != nil {
			return nil, err
		}
		if record.Kind == ledger.Lift {
			delete(r.active, record.Targets[0])
		} else if record.Kind == ledger.Revoke && !ablate.Off(ablate.Revocation) {
			r.active[record.Pos], revocations = true, append(revocations, record)
		}
	}
	for _, revocation := range revocations {
		if !r.active[revocation.Pos] {
			continue
		}
		for _, pos := range revocation.Targets {
			r.listed[pos] = append(r.listed[pos], revocation.Pos)
		}
		if d := &revocation.Detail; d.Source != "" || d.Domain != "" || len(d.Names) > 0 {
			r.open = append(r.open, revocation)
		}
	}
	m.rules.Store(r)
	return r, nil
}

// binding returns the revocations that bind a record, which need not be written yet.
func (r *rules) binding(record *ledger.Record) []int64 {
	if len(r.active) == 0 {
		return nil
	}
	bound := slices.Clone(r.listed[record.Pos])
	for _, pos := range record.Under {
		if r.active[pos] {
			bound = append(bound, pos)
		}
	}
	for _, revocation := range r.open {
		if matches(&revocation.Detail, record) {
			bound = append(bound, revocation.Pos)
		}
	}
	return bound
}

// inherit puts a record that is not yet written under the revocations that bind its parents.
func (r *rules) inherit(record *ledger.Record, parents []*ledger.Record) {
	for _, p := range parents {
		record.Under = append(record.Under, r.binding(p)...)
	}
	record.Under = sortedSet(record.Under)
}

func (r *rules) revoked(record *ledger.Record) bool { return len(r.binding(record)) > 0 }

// matches reports whether a revocation's terms cover a record. A revoked fact
// stays revoked when its tool states it again.
func matches(terms *ledger.Detail, r *ledger.Record) bool {
	at := r.Time.UnixMicro()
	switch {
	case r.Kind != ledger.Memory && r.Kind != ledger.Source && r.Kind != ledger.Fact,
		terms.Digest != (ledger.Key{}) && terms.Digest != r.Scope,
		terms.Since != 0 && at < terms.Since,
		terms.Expires != 0 && at >= terms.Expires:
		return false
	case terms.Source != "":
		return matchesName(terms.Source, r.Detail.Source)
	case terms.Domain != "":
		return matchesName(terms.Domain, r.Detail.Domain)
	}
	return r.Kind == ledger.Fact && r.Trust == provenance.TrustedTool && slices.Contains(terms.Names, r.Detail.Digest)
}

// matchesName compares in any letter case, as tools and hosts are. A final * stands for any rest.
func matchesName(pattern, name string) bool {
	if prefix, ok := strings.CutSuffix(pattern, "*"); ok && len(name) >= len(prefix) {
		return name != "" && strings.EqualFold(prefix, name[:len(prefix)])
	}
	return strings.EqualFold(pattern, name)
}
