package adapter

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Retry implements api.Runs.
func (m *Monitor) Retry(ctx context.Context, id string) (_ api.Run, err error) {
	defer classifyInto(&err)
	r, err := m.acquire(id)
	if err != nil {
		return api.Run{}, err
	}
	defer r.unlock()
	v, err := m.look(ctx, r.mind)
	if err != nil {
		return api.Run{}, err
	}
	if !r.retryable(v.rules) {
		return api.Run{}, invalid("only a run that has not acted, and that only memory taints, can be retried, and only once")
	}

	var summaries []*ledger.Record
	r.retried, r.lineage = true, nil
	for i := range r.sights {
		s := &r.sights[i]
		if s.recalled && s.untrusted(v.rules) {
			s.Withdrawn, s.Trust = true, min(s.Trust, provenance.External)
			summaries = append(summaries, s.record)
		} else if s.record != nil {
			r.lineage = append(r.lineage, s.record)
		}
	}
	r.reindex(v)
	shown, v, err := m.recollect(ctx, r, max(r.request.MinTrust, provenance.Agent))
	if err != nil {
		return api.Run{}, r.blindside(err)
	}
	originals, err := v.originals(ctx, r.reader, summaries, r.request.MinTrust)
	if err != nil {
		return api.Run{}, r.blindside(err)
	}
	originals = slices.DeleteFunc(originals, func(f found) bool {
		return slices.ContainsFunc(slices.Concat(shown.History, shown.Recalled), func(m api.Memory) bool { return m.ID == f.ID })
	})
	shown.Recalled = append(shown.Recalled, r.seeAll(v, originals, true)...)
	shown.ID, shown.Tainted = r.id, r.index.Tainted()
	return shown, nil
}

// originals returns the trusted memories that untrusted summaries stand for, those that vouch first.
func (v *view) originals(ctx context.Context, who reader, summaries []*ledger.Record, minTrust provenance.Trust) ([]found, error) {
	const mostRead, mostShown = 1024, 16
	var trusted []stored
	for i := 0; i < min(len(summaries), mostRead); i++ {
		replaced, err := v.getAll(summaries[i].Targets)
		if err != nil {
			return nil, err
		}
		for _, r := range replaced {
			s, err := v.storedAs(r)
			switch {
			case err != nil:
				return nil, err
			case r.Trust.Taints():
				summaries = append(summaries, r)
			case !s.gone && !s.revoked:
				trusted = append(trusted, s)
			}
		}
	}
	vouching := slices.DeleteFunc(slices.Clone(trusted), func(s stored) bool { return !s.Detail.Vouching })
	trusted = append(vouching, slices.DeleteFunc(trusted, func(s stored) bool { return s.Detail.Vouching })...)
	memories, err := v.fetch(ctx, who, trusted[:min(len(trusted), mostShown)])
	return slices.DeleteFunc(memories, func(f found) bool { return f.Label.Trust < max(minTrust, provenance.Agent) }), err
}
