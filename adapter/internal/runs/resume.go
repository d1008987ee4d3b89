package runs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// A resumption is what a run takes over from the request whose calls were held.
type resumption struct {
	id       string          // the request's
	request  []label.Checked // its message, if that is still on record
	vector   []float32
	holds    []state.Hold
	verdicts []*ledger.Record // of the holds, and of the actions that ran

	from int64 // where the request began
	at   int64 // the position of this resumption, which stops any earlier one from acting
}

// resume takes up an earlier request, if the run names one of its approvals or replies to its question.
func (s *Service) resume(ctx context.Context, r *run) error {
	req := &r.request
	if req.Resume != "" && (req.Conversation == "" || req.Text != "" || req.Parent != "" || req.Follows != "") {
		return check.Invalid("a resumed run needs a conversation, has no words of its own and no parent, and follows none")
	}
	ids := []string{req.Resume}
	if req.Resume == "" {
		var err error
		if ids, err = s.confirm(ctx, r); err != nil || len(ids) == 0 {
			return err
		}
	}
	p := &resumption{}
	var message state.Stored
	err := s.State.Update(ctx, func(b *state.Batch) (err error) {
		if message, err = p.gather(b.Snapshot, r, ids); err != nil {
			return err
		}
		if err := p.due(b.Snapshot, r); err != nil {
			return err
		}
		origin := label.OriginOf(r.Reader, api.Channel{Source: "host"}, provenance.StepResumed)
		p.at = b.Add(b.Keys.NewRemark(state.Remark{Origin: origin, Request: p.id}, provenance.Agent), p.holds[0].Record).Pos
		return nil
	})
	if err != nil {
		return err
	}
	r.resumed = p
	if message.Record == nil || message.Gone || message.Revoked {
		return nil
	}
	points, err := s.Backend.Get(ctx, []string{p.id}, true)
	if err != nil || len(points) == 0 {
		return err
	}
	snap, err := s.State.Snapshot(ctx)
	if err == nil {
		p.request, p.vector = []label.Checked{label.Check(snap, r.Reader, message, &points[0])}, points[0].Vector
	}
	return err
}

// gather finds the named holds, the request of the last, and all else that was done for that request.
func (p *resumption) gather(snap *state.Snapshot, r *run, ids []string) (message state.Stored, err error) {
	for _, id := range ids {
		record, err := snap.FindKind(ledger.Hold, "held call", id)
		if err != nil {
			return message, err
		}
		h, err := snap.Hold(record)
		if err != nil {
			return message, err
		}
		verdict, err := snap.Get(h.VerdictPos())
		if err != nil {
			return message, err
		}
		v := state.VerdictOf(verdict)
		if v.Scope != r.Scope || v.Conversation != r.Conversation {
			return message, check.NotFound("held call", id)
		}
		p.id = cmp.Or(v.Request, id) // the first release stored none
		p.holds, p.verdicts = append(p.holds, h), append(p.verdicts, verdict)
	}
	if message, err = snap.Point(p.id); err != nil {
		return message, err
	}
	if message.Record != nil {
		p.from = state.AskedAt(message.Record)
	}
	entries, err := entriesOf(snap, r.Reader, p.id, p.from)
	for _, e := range slices.Backward(entries) {
		if e.Kind != ledger.Verdict {
			continue
		}
		p.verdicts = append(p.verdicts, e.Record)
		h, err := snap.LatestHold(state.VerdictOf(e.Record).CallDigest)
		if err != nil {
			return message, err
		}
		if h.Record != nil && h.VerdictPos() == e.Pos && !slices.Contains(ids, h.ID()) {
			p.holds = append(p.holds, h)
		}
	}
	return message, err
}

// due returns an error unless there is a call to run, or a decision that no answer has followed.
func (p *resumption) due(snap *state.Snapshot, r *run) error {
	in := func(s api.ApprovalState) int {
		return slices.IndexFunc(p.holds, func(h state.Hold) bool { return h.State == s })
	}
	named := p.holds[0]
	switch {
	case r.request.Resume != "" && named.StepAt == 0:
		return named.Unusable()
	case in(api.Approved) >= 0:
		return nil
	case in(api.Started) >= 0: // it is running, or nobody knows whether the next step may follow
		return p.holds[in(api.Started)].Unusable()
	case r.request.Resume == "":
		return nil
	}
	answered, _, err := snap.Unanswered(r.Scope, r.Conversation)
	if err == nil && answered > named.StepAt {
		return fmt.Errorf("%w, and the conversation has gone on", named.Unusable())
	}
	return err
}

// asIfAsked makes recall go by the resumed request, until the function is called.
func (r *run) asIfAsked() (restore func()) {
	said := r.request
	if p := r.resumed; p != nil && !r.nested {
		r.request.Text, r.request.Vector, r.request.QueryVector = "", p.vector, nil
		for _, m := range p.request {
			r.request.Text = m.Text
		}
	}
	return func() { r.request = said }
}

// seeResumed gives the run the taint, the request and the used orders of the one that it resumes.
func (r *run) seeResumed(snap *state.Snapshot, shown *api.Run) error {
	p := r.resumed
	if p == nil || r.nested {
		return nil
	}
	r.requestID, r.joined = p.id, true
	for _, m := range r.SeeMemories(snap, r.Reader, p.request, false) {
		shown.Request = m.Text
		if record := p.request[0].Record; state.MemoryOf(record).Orders {
			asked := label.Origin(&ledger.Record{Pos: p.from}) // so the calls since then have used its orders
			r.See(snap, label.Event{Record: record, Request: true, Text: gate.Text{Origin: asked, Text: m.Text, Trust: m.Label.Trust}})
		}
	}
	for _, verdict := range p.verdicts {
		r.seeHeld(snap, verdict)
	}
	slices.SortFunc(p.holds, func(a, b state.Hold) int { return cmp.Compare(a.Record.Pos, b.Record.Pos) })
	for _, h := range p.holds {
		a, err := snap.Approval(h)
		if err != nil {
			return err
		}
		shown.Held, r.queued[h.Record.Pos] = append(shown.Held, a), true
	}
	return nil
}

// seeHeld shows the run an earlier call, with the label of the run that made it.
func (r *run) seeHeld(snap *state.Snapshot, verdict *ledger.Record) {
	v := state.VerdictOf(verdict)
	r.See(snap, label.Event{Record: verdict, Text: gate.Text{Origin: label.Origin(verdict), Text: gate.Prose(v.Input), Trust: v.Trust}})
}
