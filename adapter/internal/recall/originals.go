package recall

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// Originals returns the trusted memories that untrusted summaries stand for, those that vouch first.
func (s *Service) Originals(ctx context.Context, snap *state.Snapshot, who state.Reader, summaries []*ledger.Record, minTrust provenance.Trust) ([]label.Checked, error) {
	const mostRead, mostShown = 1024, 16
	var trusted []state.Stored
	for i := 0; i < min(len(summaries), mostRead); i++ {
		replaced, err := snap.GetAll(summaries[i].Targets)
		if err != nil {
			return nil, err
		}
		for _, r := range replaced {
			p, err := snap.PointOf(r)
			switch {
			case err != nil:
				return nil, err
			case r.Trust.Taints():
				summaries = append(summaries, r)
			case !p.Gone && !p.Revoked:
				trusted = append(trusted, p)
			}
		}
	}
	vouching := slices.DeleteFunc(slices.Clone(trusted), func(p state.Stored) bool { return !p.Memory().Vouching })
	trusted = append(vouching, slices.DeleteFunc(trusted, func(p state.Stored) bool { return p.Memory().Vouching })...)
	memories, err := s.Fetch(ctx, snap, who, trusted[:min(len(trusted), mostShown)])
	return slices.DeleteFunc(memories, func(f label.Checked) bool { return f.Label.Trust < max(minTrust, provenance.Agent) }), err
}
