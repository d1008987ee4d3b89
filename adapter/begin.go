package adapter

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Begin implements api.Runs.
func (m *Monitor) Begin(ctx context.Context, req api.Request) (_ api.Run, err error) {
	defer classifyInto(&err)
	r, err := m.newRun(req)
	if err != nil {
		return api.Run{}, err
	}
	req = r.request
	own, err := ownWords(req)
	if err != nil {
		return api.Run{}, err
	}
	if !r.silent || req.Recall > 0 {
		if r.request.Vector, err = m.embed(ctx, req.Text, req.Vector); err != nil {
			return api.Run{}, err
		}
	}
	if req.Follows != "" {
		if err := m.End(ctx, api.Ending{Run: req.Follows}); err != nil {
			return api.Run{}, err
		}
	}
	if err := r.lock(); err != nil {
		return api.Run{}, err
	}
	defer r.unlock()
	r.settled = r.index != nil

	shown, v, err := m.recollect(ctx, r, req.MinTrust)
	if err != nil {
		return api.Run{}, err
	}
	if req.Blind {
		r.seeInput(v, api.Input{Channel: api.External("unseen")})
	}
	for _, in := range req.Inputs {
		r.seeInput(v, in)
	}
	for _, quoted := range req.Quoted {
		r.seeInput(v, api.Input{Text: quoted, Channel: api.External("quoted")})
	}
	r.seeRequest(v, own)
	if err := m.register(r); err != nil {
		return api.Run{}, err
	}
	shown.ID, shown.Tainted = r.id, r.index.Tainted()
	return shown, nil
}

// newRun checks a request, and joins it to the run that it follows or is nested in.
func (m *Monitor) newRun(req api.Request) (*run, error) {
	r := &run{mind: &mind{calls: map[string]*judged{}}, queued: map[int64]bool{}}
	if id := cmp.Or(req.Parent, req.Follows); id != "" {
		earlier, err := m.lookup(id, false)
		if err != nil {
			return nil, err
		}
		req.Scope = cmp.Or(req.Scope, earlier.scope)
		switch same := req.Scope == earlier.scope; {
		case req.Parent != "" && req.Follows != "", req.Follows != "" && !same:
			return nil, invalid("a run that follows another keeps its scope and its parent")
		case same:
			r.mind, r.nested = earlier.mind, req.Parent != "" || earlier.nested
			r.silent = r.nested && (req.Conversation == "" || req.Conversation == earlier.conversation && (req.Parent != "" || earlier.silent))
			req.Conversation = cmp.Or(req.Conversation, earlier.conversation)
			req.Shared = slices.Concat(req.Shared, earlier.shared)
		default:
			req.Channel, req.Blind, r.silent = api.External("agent"), true, req.Conversation == ""
		}
	}
	req.Shared = otherScopes(req.Scope, req.Shared)
	r.request, r.reader = req, reader{req.Scope, req.Conversation, req.Shared}
	if req.History < api.All || req.Recall < api.All || req.Recall > api.MaxBatch {
		return nil, invalid("History must be 0 or more and Recall from 0 to %d, or api.All", api.MaxBatch)
	}
	return r, errors.Join(checkScopes(req.Scope, req.Shared), checkName("the conversation", req.Conversation),
		checkText("the request", req.Text, api.MaxText), checkChannel(req.Channel), checkInputs(req.Inputs))
}

func checkInputs(inputs []api.Input) error {
	for _, in := range inputs {
		if err := errors.Join(checkSize("an input", len(in.Text), api.MaxResult), checkChannel(in.Channel)); err != nil {
			return err
		}
	}
	return nil
}

// ownWords returns the request with its quoted parts blanked out.
func ownWords(req api.Request) (string, error) {
	own := []byte(req.Text)
	for i, quoted := range req.Quoted {
		if blank(quoted) || !strings.Contains(req.Text, quoted) {
			return "", invalid("quoted part %d is blank or is not in the request", i+1)
		}
		for at := 0; ; at += len(quoted) {
			n := strings.Index(req.Text[at:], quoted)
			if n < 0 {
				break
			}
			at += n
			copy(own[at:], strings.Repeat("\n", len(quoted)))
		}
	}
	return string(own), nil
}

// recollect shows the run its history and the memories nearest to its request.
func (m *Monitor) recollect(ctx context.Context, r *run, minTrust provenance.Trust) (api.Run, *view, error) {
	req := &r.request
	v, err := m.view(ctx)
	if err != nil {
		return api.Run{}, nil, err
	}
	var history, recalled []found
	if req.History != 0 && r.conversation != "" && !r.silent {
		if history, err = v.history(ctx, r.reader, max(req.History, 0)); err != nil {
			return api.Run{}, nil, err
		}
	}
	if req.Recall == api.All {
		recalled, err = v.list(ctx, r.reader, api.Listing{})
		recalled = slices.DeleteFunc(recalled, func(f found) bool { return f.Label.Trust < minTrust || holds(history, f.ID) })
	} else if req.Recall > 0 && len(req.Vector) > 0 {
		recalled, v, err = m.search(ctx, r.reader, api.Query{Vector: req.Vector, Limit: req.Recall, MinTrust: minTrust}, history)
	}
	if err != nil {
		return api.Run{}, nil, err
	}
	if err := r.refresh(v); err != nil {
		return api.Run{}, nil, err
	}
	if r.retried {
		history = slices.DeleteFunc(history, func(f found) bool { return f.Label.Trust.Taints() })
	}
	return api.Run{History: r.seeAll(v, history, true), Recalled: r.seeAll(v, recalled, true)}, v, nil
}

// seeAll shows memories to the run, and returns them.
func (r *run) seeAll(v *view, memories []found, recalled bool) []api.Memory {
	// They were read before this view was taken, and one may have been forgotten since.
	memories = slices.DeleteFunc(memories, func(f found) bool {
		if f.record == nil || f.epoch == v.rules.epoch {
			return false
		}
		now, err := v.Get(f.record.Pos)
		return err != nil || now.Erased
	})
	for _, f := range memories {
		s := sight{record: f.record, recalled: recalled, Text: gate.Text{
			Text: f.Text, Trust: f.Label.Trust, ID: f.ID, Carried: v.carried(r.reader, f),
			Elsewhere: f.Role == "" || f.Conversation != r.conversation || f.Label.Scope != r.scope,
		}}
		// Nothing can derive from a text that is missing, so forgetting its label takes no answer with it.
		if f.record != nil && f.Status != api.Missing {
			if s.Origin = origin(f.record); f.Status == api.Rewritten {
				s.Reworded = r.tick(v)
			}
		} else {
			s.record = r.source(v, api.Channel{Source: string(f.Status)}, provenance.StepInput)
			s.Origin = r.adopt(v, s.record)
		}
		r.see(v, s)
	}
	return plain(memories)
}

// source starts the record of a text that the run sees and that is no memory.
func (r *run) source(v *view, c api.Channel, step provenance.Step) *ledger.Record {
	record := v.record(ledger.Source, r.scope, ledger.Detail{
		Conversation: r.conversation, Source: cmp.Or(c.Source, c.Trust.String()), Domain: c.Domain, Step: step,
	})
	record.Trust = c.Trust
	return record
}

// seeText shows the run a text with a record of its own.
func (r *run) seeText(v *view, s sight, parents ...*ledger.Record) {
	if s.Trust.Vouches() {
		mentions := slices.DeleteFunc(prose.Lasting(s.Text.Text), func(m prose.Mention) bool { return s.Echo.Has(m.Fold) })
		s.record.ValueKeys = append(s.record.ValueKeys, r.namings(v, mentions)...)
	}
	s.Origin = r.adopt(v, s.record, parents...)
	r.see(v, s)
}

// namings returns the keys that say that a trusted source has named these values.
// One that untrusted text in the run named first gets a sighting too, so that it is
// still born untrusted in later conversations.
func (r *run) namings(v *view, mentions []prose.Mention) []ledger.Key {
	var keys []ledger.Key
	for _, m := range mentions {
		if m.Lasting {
			keys = append(keys, v.keys.named(r.scope, r.conversation, m.Key))
		}
		if trusted, untrusted := r.index.Naming(m); untrusted.At != 0 && !trusted.Before(untrusted) {
			keys = append(keys, v.keys.sighted(r.scope, r.conversation, m.Fold))
		}
	}
	return keySet(keys)
}

func (r *run) seeInput(v *view, in api.Input) {
	r.seeText(v, sight{record: r.source(v, in.Channel, provenance.StepInput), Text: gate.Text{Text: gate.Prose(in.Text), Trust: in.Channel.Trust}})
}

// seeRequest makes the run's own words its request, and drafts the message to store.
func (r *run) seeRequest(v *view, own string) {
	req := &r.request
	channel := req.Channel
	if r.nested {
		// The parent's model wrote it, or else the tool in between got it from somewhere.
		if channel = (api.Channel{Source: "agent", Trust: r.trust()}); !r.calling(req.Text) {
			channel.Trust = min(channel.Trust, provenance.External)
		}
	}
	s := sight{record: r.source(v, channel, provenance.StepRequest), request: !r.nested, Text: gate.Text{Text: own, Trust: channel.Trust}}
	if !r.nested {
		r.held = nil
	}
	var parents []*ledger.Record
	switch {
	case r.nested:
		s.record.Detail.Via, parents = r.via, slices.Clone(r.lineage)
	case blank(own) || channel.Trust == provenance.TrustedTool:
		// It orders nothing, and the last request no longer does.
		r.see(v, sight{request: true, Text: gate.Text{Trust: provenance.System}})
		s.request = false
	}
	if blank(req.Text) {
		return
	}
	r.seeText(v, s, parents...)
	if r.silent {
		return
	}
	d := v.draft(r.scope, r.conversation, api.Item{Text: req.Text, Vector: req.Vector, Role: api.RoleUser}, channel, provenance.StepRequest)
	d.parents, d.record.Detail.Via = []*ledger.Record{s.record}, s.record.Detail.Via
	if channel.Trust.Vouches() {
		d.vouch(v.Monitor, prose.Lasting(own))
	}
	if len(req.Quoted) > 0 {
		d.record.Trust, d.record.Detail.Via = min(channel.Trust, provenance.External), "quoted"
	}
	r.message = d
}

// calling reports whether text is part of the input of a call that is under way.
func (n *mind) calling(text string) bool {
	for _, j := range n.calls {
		if j.allowed && (strings.Contains(j.call.Input, text) || strings.Contains(gate.Prose(j.call.Input), text)) {
			return true
		}
	}
	return false
}

// See implements api.Runs.
func (m *Monitor) See(ctx context.Context, id string, inputs []api.Input) (err error) {
	defer classifyInto(&err)
	r, err := m.acquire(id)
	if err != nil {
		return err
	}
	defer r.unlock()
	if err := checkInputs(inputs); err != nil {
		return r.blindside(err)
	}
	v, err := m.look(ctx, r.mind)
	if err != nil {
		return r.blindside(err)
	}
	for _, in := range inputs {
		r.seeInput(v, in)
	}
	return nil
}

// blindside taints a run that could not be told of a text, in case the model is shown it all the same.
func (n *mind) blindside(err error) error {
	s := sight{Text: gate.Text{Trust: provenance.Unknown}}
	n.sights = append(n.sights, s)
	n.apply(nil, s)
	return err
}
