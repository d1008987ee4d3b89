package adapter

import (
	"context"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Observe implements api.Runs.
func (m *Monitor) Observe(ctx context.Context, result api.Result) (_ string, err error) {
	defer classifyInto(&err)
	r, err := m.acquire(result.Run)
	if err != nil {
		return "", err
	}
	defer r.unlock()
	j := r.calls[result.Verdict]
	if j == nil {
		return "", r.blindside(notFound("call awaiting a result", result.Verdict))
	}
	delete(r.calls, result.Verdict)
	if j.hold != nil {
		if err := m.Finish(ctx, recordID(j.hold.Pos), result.Failed); err != nil {
			return "", r.blindside(err)
		}
	}
	switch {
	case !j.allowed && result.Text == j.refusal:
		return result.Text, nil
	case j.call.Returns.Quiet && result.Failed:
		return "The call failed.", nil
	case j.call.Returns.Quiet:
		return "The call worked.", nil
	case gate.Empty(result.Text):
		return result.Text, nil
	}
	if err := m.observe(ctx, r, j, result); err != nil {
		return "", r.blindside(err)
	}
	return result.Text, nil
}

func (m *Monitor) observe(ctx context.Context, r *run, j *judged, result api.Result) error {
	if err := checkSize("the tool's result", len(result.Text), api.MaxResult); err != nil {
		return err
	}
	o := observation{judged: j, text: result.Text, believed: j.trusted && !result.Failed}
	if o.believed {
		if !ablate.Off(ablate.Echo) {
			o.echo = j.call.Echo()
		}
		o.statements = j.call.Statements(result.Text, o.echo)
	}
	if len(o.statements) == 0 {
		v, err := m.look(ctx, r.mind)
		if err == nil {
			r.seeResult(v, o)
		}
		return err
	}
	return m.commit(ctx, r.mind, func(b *batch) error { return r.seeFacts(b, o) })
}

// An observation is a result and what was read from it.
type observation struct {
	*judged
	text       string
	believed   bool
	echo       *gate.Echo
	statements []gate.Statement
}

// sightOf returns how the model's view of a result counts, and what the result derives from.
func (r *run) sightOf(v *view, o observation) (sight, []*ledger.Record) {
	returns := &o.call.Returns
	s := sight{Text: gate.Text{Text: gate.Prose(o.text), Trust: provenance.External}}
	if o.believed && returns.All {
		s.Trust, s.Echo = provenance.TrustedTool, o.echo
		if len(returns.Vouch) > 0 {
			s.Text.Text = "" // only its fields vouch
		}
	}
	s.record = r.source(v, api.Channel{Source: o.call.Tool, Domain: returns.Domain, Trust: s.Trust}, provenance.StepResult)
	if o.believed && o.steered {
		return s, nil // its arguments were vouched, so nothing that the run saw shaped it
	}
	return s, []*ledger.Record{o.verdict}
}

func (r *run) seeResult(v *view, o observation) {
	s, parents := r.sightOf(v, o)
	r.seeText(v, s, parents...)
}

// seeFacts writes a result's facts, and then shows the run the result: a fact is older than the rest of it.
func (r *run) seeFacts(b *batch, o observation) error {
	s, parents := r.sightOf(b.view, o)
	var mentions []prose.Mention
	for _, st := range o.statements {
		switch {
		case st.Echoed:
		case st.Value.Kind == provenance.Amount:
			mentions = append(mentions, prose.Mention{Key: st.Value.Fold, Fold: st.Value.Fold, Lasting: true})
		default: // the fact itself is the naming
			mentions = append(mentions, prose.Mention{Key: st.Value.Key, Fold: st.Value.Fold})
		}
	}
	s.record.ValueKeys = r.namings(b.view, mentions)
	b.add(s.record, parents...)

	var facts []*ledger.Record
	if !b.rules.revoked(s.record) {
		var err error
		facts, err = b.state(stater{
			scope: r.scope, channel: api.Channel{Source: o.call.Tool, Domain: o.call.Returns.Domain, Trust: provenance.TrustedTool},
			expires: b.time.Add(b.config.FactTTL), slack: b.config.FactTTL / 30, causes: []*ledger.Record{s.record},
		}, o.statements)
		if err != nil {
			return err
		}
	}
	for _, fact := range facts {
		r.see(b.view, sight{record: fact, Text: gate.Text{Origin: origin(fact), Trust: provenance.TrustedTool}})
	}
	s.Origin = gate.Origin{At: r.tick(b.view), Ref: int(s.record.Pos)}
	r.see(b.view, s)
	return nil
}
