package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/embedding"
	"github.com/colorfast/colorfast/provenance"
)

// recollect shows the run its history, the user's profile, and the memories and facts that bear on its request.
func (s *Service) recollect(ctx context.Context, r *run, minTrust provenance.Trust) (api.Run, *state.Snapshot, error) {
	req := &r.request
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return api.Run{}, nil, err
	}
	vector, recallOff := queryVector(req)
	var history, profile, recalled []label.Checked
	if req.History != 0 && r.Conversation != "" && !r.silent {
		if history, err = s.History(ctx, snap, r.Reader, max(req.History, 0)); err != nil {
			return api.Run{}, nil, err
		}
	}
	for i := range history {
		history[i].InHistory = true
	}
	if req.Recall != 0 {
		if profile, err = s.Recall.Profile(ctx, snap, r.Reader, minTrust); err != nil {
			return api.Run{}, nil, err
		}
	}
	known := slices.Concat(history, profile)
	if req.Recall == api.All {
		recalled, err = s.Recall.List(ctx, snap, r.Reader, api.Listing{})
		recalled = slices.DeleteFunc(recalled, func(f label.Checked) bool { return f.Label.Trust < minTrust || label.Contains(known, f.ID) })
	} else if req.Recall > 0 && (len(vector) > 0 || !check.Blank(req.Text)) {
		recalled, snap, err = s.Recall.ForPrompt(ctx, snap, r.Reader, api.Query{Text: req.Text, Vector: vector, Limit: req.Recall, MinTrust: minTrust}, known)
	}
	if err != nil {
		return api.Run{}, nil, err
	}
	if err := s.Reread(ctx, snap, r.Reader, history, recalled); err != nil {
		return api.Run{}, nil, err
	}
	if err := r.Refresh(snap); err != nil {
		return api.Run{}, nil, err
	}
	if r.retried {
		history = slices.DeleteFunc(history, func(f label.Checked) bool { return f.Label.Trust.Taints() })
	}
	r.Events = slices.Grow(r.Events, len(known)+len(recalled)+4)
	shown := api.Run{
		RecallOff: recallOff,
		History:   r.SeeMemories(snap, r.Reader, history, true),
		Profile:   r.SeeMemories(snap, r.Reader, profile, true),
		Recalled:  r.SeeMemories(snap, r.Reader, recalled, true),
	}
	if req.Recall != 0 {
		shown.Facts, err = r.showFacts(snap, minTrust)
	}
	return shown, snap, err
}

// queryVector returns the vector to recall by. If the embedder was down there is none, and recall goes by words alone.
func queryVector(req *api.Request) (vector []float32, off bool) {
	if vector = req.QueryVector; len(vector) == 0 {
		vector = req.Vector
	}
	if req.Recall > 0 && embedding.IsPlaceholder(vector) {
		return nil, true
	}
	return vector, false
}

// See tells a run of more text that its model is about to be shown.
func (s *Service) See(ctx context.Context, id string, inputs []api.Input) (err error) {
	r, err := s.acquire(id)
	if err != nil {
		return err
	}
	defer r.Unlock()
	var size int64
	for _, in := range inputs {
		size += textSize(in.Text, in.Channel.Trust.Vouches())
	}
	if err := errors.Join(check.Inputs(inputs), s.roomFor(r, size)); err != nil {
		return r.TaintUnseen(err)
	}
	snap, err := r.Snapshot(ctx)
	if err != nil {
		return r.TaintUnseen(err)
	}
	for _, in := range inputs {
		r.SeeInput(snap, r.Reader, in)
	}
	return nil
}

// ReaderFor returns who reads: a scope, or a run and the scopes that it may read.
func (s *Service) ReaderFor(run, scope string, shared []string) (state.Reader, error) {
	who := state.Reader{Scope: scope}
	if run != "" {
		r, err := s.lookup(run, false)
		if err != nil {
			return who, err
		}
		if who = r.Reader; !who.Reads(cmp.Or(scope, who.Scope)) {
			return who, check.Invalid("a run reads only its own scope and its shared ones")
		}
	}
	who.Shared = state.OtherScopes(who.Scope, slices.Concat(who.Shared, shared))
	return who, check.Scopes(who.Scope, who.Shared)
}

// Show returns memories, once the run, if there is one, has seen them.
func (s *Service) Show(ctx context.Context, run string, memories []label.Checked) ([]api.Memory, error) {
	if run == "" {
		return label.Memories(memories), nil
	}
	r, err := s.acquire(run)
	if err != nil {
		return nil, err
	}
	defer r.Unlock()
	var size int64
	for _, m := range memories {
		size += textSize(m.Text, m.Label.Trust.Vouches())
	}
	if err := s.roomFor(r, size); err != nil {
		return nil, err
	}
	snap, err := r.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.Reread(ctx, snap, r.Reader, memories); err != nil {
		return nil, err
	}
	return r.SeeMemories(snap, r.Reader, memories, false), nil
}
