package runs

import (
	"cmp"
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
)

// Remember writes prepared items that a model made of all that it has seen.
func (s *Service) Remember(ctx context.Context, w api.Write) ([]string, error) {
	r, err := s.acquire(w.Run)
	if err != nil {
		return nil, err
	}
	defer r.Unlock()
	if cmp.Or(w.Scope, r.Scope) != r.Scope {
		return nil, check.Invalid("a run writes only to its own scope")
	}
	replaced, err := r.replaceable(w.Replaces)
	if err != nil {
		return nil, err
	}
	withRequest := slices.ContainsFunc(w.Items, func(item api.Item) bool { return item.Role != "" })
	drafts, err := s.write(ctx, r, w, withRequest, replaced)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(drafts))
	for i, d := range drafts {
		ids[i] = d.PointID
	}
	if len(replaced) > 0 {
		err = s.Replace(ctx, replaced, drafts[len(drafts)-1].Record)
	}
	return ids, err
}

// write stores what the model wrote, after the run's request if that is wanted and still to store.
// It returns the drafts of the items.
func (s *Service) write(ctx context.Context, r *run, w api.Write, withRequest bool, replaced []*ledger.Record) ([]*label.Draft, error) {
	snap, err := r.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	var drafts []*label.Draft
	var toPut []backend.Point
	if withRequest && r.message != nil {
		drafts, toPut = append(drafts, r.message), append(toPut, r.message.ToPut())
	}
	first := len(drafts)
	for _, item := range w.Items {
		p, err := r.OutputPoint(snap, r.Reader, w, item)
		if err != nil {
			return nil, err
		}
		toPut = append(toPut, p)
	}
	err = s.Write(ctx, toPut, r.Commit, func(b *state.Batch) ([]*label.Draft, error) {
		if first > 0 {
			r.message.Append(b)
			r.message = nil
		}
		for i, item := range w.Items {
			d, err := r.LabelOutput(b, r.Reader, w, item, toPut[first+i], replaced)
			if err != nil {
				return nil, err
			}
			drafts = append(drafts, d)
		}
		return drafts, nil
	})
	return drafts[first:], err
}

// replaceable returns the records of memories that the run has seen and owns.
func (r *run) replaceable(ids []string) ([]*ledger.Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	seen := map[string]*ledger.Record{}
	for _, e := range r.Events {
		if e.Record != nil && e.Record.Kind == ledger.Memory && state.MemoryOf(e.Record).Scope == r.Scope {
			seen[e.ID] = e.Record
		}
	}
	records := make([]*ledger.Record, len(ids))
	for i, id := range ids {
		if records[i] = seen[id]; records[i] == nil {
			return nil, check.Invalid("%.64q is not one of the scope's memories that this run has seen", id)
		}
		if state.IsNote(records[i]) {
			return nil, check.Invalid("%s is a note, which only a newer statement of the user's replaces", id)
		}
	}
	return records, nil
}
