package runs

import (
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// ownWords returns the request with its quoted parts blanked out.
func ownWords(req api.Request) (string, error) {
	own := []byte(req.Text)
	for i, quoted := range req.Quoted {
		if check.Blank(quoted) || !strings.Contains(req.Text, quoted) {
			return "", check.Invalid("quoted part %d is blank or is not in the request", i+1)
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

// seeRequest makes the run's own words its request, and drafts the message to store.
func (r *run) seeRequest(snap *state.Snapshot, own string) {
	req := &r.request
	channel := req.Channel
	if r.nested {
		// The parent's model wrote it, or else the tool in between got it from somewhere.
		channel = api.Channel{Source: "agent", Trust: r.Trust()}
		if !r.calling(req.Text) {
			channel.Trust = min(channel.Trust, provenance.External)
		}
	}
	origin := label.OriginOf(r.Reader, channel, provenance.StepRequest)
	e := label.Event{Text: gate.Text{Text: own, Trust: channel.Trust}}
	var parents []*ledger.Record
	switch {
	case r.nested:
		origin.Via, parents = r.Via, r.Lineage()
	case check.Blank(own) || channel.Trust == provenance.TrustedTool:
		// It orders nothing, and the last request no longer does.
		r.See(snap, label.Event{Request: true, Trust: provenance.System})
	default:
		e.Request = true
	}
	if check.Blank(req.Text) {
		return
	}
	e.Record = snap.Keys.NewSource(origin, channel.Trust)
	r.SeeText(snap, r.Reader, e, parents...)
	if r.silent {
		return
	}

	point := label.NewPoint(r.Scope, api.Item{Text: req.Text, Vector: req.Vector})
	d := label.Bind(snap.Keys, point, r.Conversation, api.RoleUser, channel, provenance.StepRequest)
	d.Parents, d.Via = []*ledger.Record{e.Record}, origin.Via
	if channel.Trust.Vouches() {
		d.Vouch(snap.Keys, label.Named(own, channel.Trust))
		d.Orders = e.Request
	}
	if len(req.Quoted) > 0 {
		d.Trust, d.Via = min(channel.Trust, provenance.External), "quoted"
	}
	r.message = d
}

// calling reports whether text is part of the input of a call that is under way.
func (m *model) calling(text string) bool {
	for _, j := range m.calls {
		if j.allowed && (strings.Contains(j.call.Input, text) || strings.Contains(gate.Prose(j.call.Input), text)) {
			return true
		}
	}
	return false
}
