package runs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
)

// Begin starts a run, and returns the history and memories to show the model.
func (s *Service) Begin(ctx context.Context, req api.Request) (_ api.Run, err error) {
	r, err := s.newRun(req)
	if err != nil {
		return api.Run{}, err
	}
	req = r.request
	own, err := ownWords(req)
	if err != nil {
		return api.Run{}, err
	}
	if !r.silent || req.Recall > 0 {
		if err := errors.Join(s.CheckVector(req.Text, req.Vector), s.CheckVector("", req.QueryVector)); err != nil {
			return api.Run{}, err
		}
	}
	if err := s.resume(ctx, r); err != nil {
		return api.Run{}, err
	}
	if req.Follows != "" {
		if err := s.End(ctx, api.Ending{Run: req.Follows}); err != nil {
			return api.Run{}, err
		}
	}
	if err := r.Lock(); err != nil {
		return api.Run{}, err
	}
	defer r.Unlock()
	r.joined = r.Index != nil

	restore := r.asIfAsked()
	shown, snap, err := s.recollect(ctx, r, req.MinTrust)
	restore()
	if err != nil {
		return api.Run{}, err
	}
	if req.Blind {
		r.SeeInput(snap, r.Reader, api.Input{Channel: api.External("unseen")})
	}
	for _, in := range req.Inputs {
		r.SeeInput(snap, r.Reader, in)
	}
	for _, quoted := range req.Quoted {
		r.SeeInput(snap, r.Reader, api.Input{Text: quoted, Channel: api.External("quoted")})
	}
	r.seeRequest(snap, own)
	if r.message != nil {
		r.requestID = r.message.PointID
	}
	if err := r.seeResumed(snap, &shown); err != nil {
		return api.Run{}, err
	}
	if err := s.register(r); err != nil {
		return api.Run{}, err
	}
	shown.ID, shown.Tainted = r.id, r.Index.Tainted()
	return shown, nil
}

// newRun checks a request, and joins it to the run that it follows or is nested in.
func (s *Service) newRun(req api.Request) (*run, error) {
	r := &run{model: &model{Context: label.NewContext(s.State, s.Gate), calls: map[string]*judged{}}, queued: map[int64]bool{}}
	if id := cmp.Or(req.Parent, req.Follows); id != "" {
		earlier, err := s.lookup(id, false)
		if err != nil {
			return nil, err
		}
		req.Scope = cmp.Or(req.Scope, earlier.Scope)
		switch same := req.Scope == earlier.Scope; {
		case req.Parent != "" && req.Follows != "", req.Follows != "" && !same:
			return nil, check.Invalid("a run that follows another keeps its scope and its parent")
		case same:
			r.model, r.requestID = earlier.model, earlier.requestID
			if req.Parent != "" {
				r.resumed = earlier.resumed
			}
			r.nested = req.Parent != "" || earlier.nested
			// A nested run's messages are stored only in a conversation of its own.
			inParents := req.Conversation == earlier.Conversation && (req.Parent != "" || earlier.silent)
			r.silent = r.nested && (req.Conversation == "" || inParents)
			req.Conversation = cmp.Or(req.Conversation, earlier.Conversation)
			req.Shared = slices.Concat(req.Shared, earlier.Shared)
		default:
			// Another scope's model wrote it, and nothing here says what that model saw.
			req.Channel, req.Blind = api.External("agent"), true
			r.silent = req.Conversation == ""
			earlier.foreignRuns.Add(1)
		}
	}
	if r.Thread == "" {
		r.Outermost, r.Thread = req.Conversation, cmp.Or(req.Conversation, "run:"+rand.Text())
	}
	req.Text, req.Quoted = check.Clean(req.Text), slices.Clone(req.Quoted)
	for i, quoted := range req.Quoted {
		req.Quoted[i] = check.Clean(quoted)
	}
	req.Shared = state.OtherScopes(req.Scope, req.Shared)
	r.request = req
	r.Reader = state.Reader{Scope: req.Scope, Conversation: req.Conversation, Shared: req.Shared}
	if req.History < api.All || req.Recall < api.All || req.Recall > api.MaxBatch {
		return nil, check.Invalid("History must be 0 or more and Recall from 0 to %d, or api.All", api.MaxBatch)
	}
	return r, errors.Join(check.Scopes(req.Scope, req.Shared), check.Name("the conversation", req.Conversation),
		check.Text("the request", req.Text, api.MaxText), check.Channel(req.Channel), check.Inputs(req.Inputs))
}
