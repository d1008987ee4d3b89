package points

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Remember writes prepared items outside any run, under the channel that the host names.
func (s *Store) Remember(ctx context.Context, w api.Write) ([]string, error) {
	keys := s.State.Keys
	drafts := make([]*label.Draft, len(w.Items))
	mentions := make([][]prose.Mention, len(w.Items)) // read before the ledger is locked
	var texts []ledger.Key
	var vouching []int
	for i, item := range w.Items {
		if item.Role == api.RoleAssistant {
			drafts[i] = label.BindUnseenAnswer(keys, w.Scope, w.Conversation, item)
			continue
		}
		drafts[i] = label.Bind(keys, label.NewPoint(w.Scope, item), w.Conversation, item.Role, w.Channel, provenance.StepStored)
		if w.Channel.Trust.Vouches() {
			vouching = append(vouching, i)
			texts = append(texts, keys.Text(w.Scope, item.Text))
		}
	}
	onAllCores(vouching, func(i int) { mentions[i] = label.Named(w.Items[i].Text, w.Channel.Trust) })
	points := make([]backend.Point, len(drafts))
	for i, d := range drafts {
		points[i] = d.ToPut(mentions[i]...)
	}
	err := s.Write(ctx, points, s.State.Update, func(b *state.Batch) ([]*label.Draft, error) {
		if err := b.Prefetch(texts); err != nil {
			return nil, err
		}
		for i, d := range drafts {
			if err := errors.Join(d.CopiedFrom(b.Snapshot, w.Items[i].From), d.FindOriginal(b.Snapshot), d.GuessLineage(b.Snapshot)); err != nil {
				return nil, err
			}
			if d.Trust.Vouches() {
				d.Originate(keys, mentions[i])
			}
			d.Append(b)
		}
		return drafts, nil
	})
	if err != nil {
		return nil, err
	}
	return IDs(points), nil
}

// onAllCores calls f for each item, sharing out only as many as are worth waking a core for.
func onAllCores(items []int, f func(int)) {
	share := max(16, len(items)/runtime.GOMAXPROCS(0)+1)
	each := func(some []int) {
		for _, i := range some {
			f(i)
		}
	}
	own := min(share, len(items))
	var others sync.WaitGroup
	for some := range slices.Chunk(items[own:], share) {
		others.Go(func() { each(some) })
	}
	each(items[:own])
	others.Wait()
}
