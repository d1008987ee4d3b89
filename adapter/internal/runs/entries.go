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

// A history's actions are read from the ledger, where each was durable before its tool ran.
// So no crash hides one, and a decision made elsewhere shows at once.

const (
	maxEntries   = 64   // in a history of limited length
	maxEntryText = 2000 // bytes of an input, and of a result
)

// History returns a conversation's last messages, with its actions and questions among them.
func (s *Service) History(ctx context.Context, snap *state.Snapshot, who state.Reader, last int) ([]label.Checked, error) {
	messages, err := s.Recall.History(ctx, snap, who, last)
	if err != nil {
		return nil, err
	}
	var from int64
	if len(messages) > 0 && last > 0 && len(messages) == last {
		from = state.AskedAt(messages[0].Record)
	}
	journal, err := snap.Journal(who.Scope, who.Conversation, from, min(last, 1)*maxEntries)
	if err != nil {
		return nil, err
	}
	if len(journal) == 0 {
		return messages, nil
	}
	after := make([][]label.Checked, len(messages)+1) // the entries that follow so many messages
	shown := map[int64]bool{}
	for _, e := range journal {
		n, ok, err := place(snap, messages, e)
		if err != nil {
			return nil, err
		}
		if !ok || snap.Revocations.Revoked(e.Record) {
			continue
		}
		entry, err := describe(snap, e, shown)
		if err != nil {
			return nil, err
		}
		if entry.Text != "" {
			after[n] = append(after[n], entry)
		}
	}
	all := make([]label.Checked, 0, len(messages)+len(journal))
	for n, entries := range after {
		slices.Reverse(entries)
		if all = append(all, entries...); n < len(messages) {
			all = append(all, messages[n])
		}
	}
	return all, nil
}

// place returns how many messages come before an entry, and false if it has left the history with its request.
func place(snap *state.Snapshot, messages []label.Checked, e state.Entry) (n int, ok bool, err error) {
	request := state.RemarkOf(e.Record).Request
	for i := range messages {
		m := &messages[i]
		if ok = ok || m.ID == request; state.AskedAt(m.Record) < e.Pos {
			n = i + 1
		}
	}
	if ok || request == "" {
		return n, true, nil
	}
	p, err := snap.Point(request)
	return n, p.Record == nil || !p.Gone && n > 0, err
}

// describe words an entry. The text is empty if there is nothing to show, or if its hold has been shown.
func describe(snap *state.Snapshot, e state.Entry, shown map[int64]bool) (label.Checked, error) {
	record, role, text := e.Record, api.RoleAction, ""
	if e.Outcome != nil && !snap.Revocations.Revoked(e.Outcome) {
		record = e.Outcome
	}
	remark := state.RemarkOf(record)
	switch {
	case remark.Step == provenance.StepQuestion:
		role, text = api.RoleQuestion, remark.Text
	case remark.Step == provenance.StepOutcome && remark.Failed:
		text = fmt.Sprintf("Ran, and failed: %s\nError: %s", callText(e.Record), remark.Text)
	case remark.Step == provenance.StepOutcome:
		text = fmt.Sprintf("Ran: %s\nResult: %s", callText(e.Record), remark.Text)
	case e.Kind == ledger.Verdict:
		v := state.VerdictOf(e.Record)
		h, err := snap.LatestHold(v.CallDigest)
		if err != nil {
			return label.Checked{}, err
		}
		switch {
		case v.Outcome == gate.Allow && h.UsedAt > e.Pos:
			text = standing[h.State] + callText(e.Record)
		case v.Outcome == gate.Allow:
			text = standing[api.Started] + callText(e.Record)
		case h.Record != nil && h.UsedAt == 0 && !shown[h.Record.Pos]:
			shown[h.Record.Pos] = true
			if text = standing[h.State] + callText(e.Record); h.DeclineReason != "" {
				text += "\nReason: " + h.DeclineReason
			}
		}
	}
	entry := label.Checked{Record: record, Memory: api.Memory{
		ID: state.ID(record.Pos), Text: text, Role: role, Conversation: remark.Conversation, Label: state.LabelOf(record), Status: api.Intact,
	}}
	if remark.Step == provenance.StepOutcome {
		entry.Result = remark.Text
	}
	entry.Label.Source = cmp.Or(remark.Source, "agent")
	return entry, nil
}

var standing = map[api.ApprovalState]string{
	api.Pending:  "Waiting for approval, and not run: ",
	api.Approved: "Approved, and not yet run: ",
	api.Declined: "Declined by a person, and not run: ",
	api.Expired:  "Not approved in time, and not run: ",
	api.Lapsed:   "Withdrawn, and not run: ",
	api.Started:  "Started, with its outcome unknown; do not repeat it: ",
	api.Done:     "Ran: ",
	api.Failed:   "Ran, and failed: ",
}

func callText(verdict *ledger.Record) string {
	v := state.VerdictOf(verdict)
	return v.Tool + " " + start(v.Input)
}

func start(text string) string {
	if len(text) > maxEntryText {
		return check.Clip(text, maxEntryText) + " (cut)"
	}
	return check.Clip(text, len(text))
}

// remark starts a record for the journal, with the label of what the model writes now.
func (r *run) remark(keys *state.Keys, source string, step provenance.Step, m state.Remark) *ledger.Record {
	m.Origin = label.OriginOf(r.Reader, api.Channel{Source: source}, step)
	m.Via, m.Request = r.Via, cmp.Or(m.Request, r.requestID)
	return keys.NewRemark(m, r.Trust())
}

// noteOutcome keeps what the model was told of an action. It is written with the run's next commit.
func (r *run) noteOutcome(ctx context.Context, j *judged, shown string, failed bool) error {
	if !j.allowed || j.call.Risk == provenance.Read || r.Conversation == "" {
		return nil
	}
	snap, err := r.Snapshot(ctx)
	if err != nil {
		return err
	}
	m := state.Remark{About: []int64{j.verdict.Pos}, Text: start(shown), Failed: failed}
	r.Defer(snap, r.remark(snap.Keys, j.call.Tool, provenance.StepOutcome, m), r.Lineage()...)
	return nil
}
