package runs

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

//go:embed replies.txt
var replies string

// readReply reports whether words are nothing but a yes or a no, and which.
func readReply(words string) (yes, ok bool) {
	if len(words) > 64 {
		return false, false
	}
	words = strings.Join(strings.FieldsFunc(strings.ToLower(norm.NFKC.String(words)), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(".,!¡。、", r)
	}), " ")
	for line := range strings.Lines(replies) {
		meaning, list, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if (meaning == "yes" || meaning == "no") && slices.Contains(strings.Split(list, ", "), words) {
			return meaning == "yes", true
		}
	}
	return false, false
}

// ask records the question that the user is shown at the end of a run.
func (r *run) ask(ctx context.Context, e api.Ending) error {
	if len(e.Asked) == 0 {
		return nil
	}
	if r.nested || r.Conversation == "" || check.Blank(e.Question) {
		return check.Invalid("only a run that has a conversation and no parent can ask, and it needs a question")
	}
	if err := check.Text("the question", e.Question, api.MaxText); err != nil {
		return err
	}
	return r.Commit(ctx, func(b *state.Batch) error {
		parents := r.Lineage()
		var holds []int64
		for _, id := range e.Asked {
			hold, err := b.FindKind(ledger.Hold, "held call", id)
			if err != nil {
				return err
			}
			verdict, err := b.Get(state.Hold{Record: hold}.VerdictPos())
			if err != nil {
				return err
			}
			if v := state.VerdictOf(verdict); v.Scope != r.Scope || v.Conversation != r.Conversation || v.KeptForOther {
				return check.Invalid("%s is another conversation's, or is kept for another approver", id)
			}
			r.seeHeld(b.Snapshot, verdict)
			holds, parents = append(holds, hold.Pos), append(parents, hold)
		}
		question := r.remark(b.Keys, "colorfast", provenance.StepQuestion, state.Remark{About: state.SortedSet(holds), Text: e.Question})
		if r.Index.Tainted() { // the user may copy a value from it
			question.ValueKeys = label.Sightings(b.Keys, r.Scope, r.Conversation, e.Question)
		}
		b.Add(question, parents...)
		return nil
	})
}

// confirm decides the calls of the question that the user's words reply to, and returns their IDs.
func (s *Service) confirm(ctx context.Context, r *run) (ids []string, err error) {
	req := &r.request
	if !req.Confirms || req.Channel.Trust != provenance.UserHistory || len(req.Quoted) > 0 || req.Parent != "" || req.Follows != "" {
		return nil, nil
	}
	yes, ok := readReply(req.Text)
	if !ok {
		return nil, nil
	}
	snap, err := s.State.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	if ids, err = openQuestion(snap, r); err != nil {
		return nil, err
	}
	for _, id := range ids {
		// One that was decided elsewhere, or by an earlier sending of this reply, stays as it is.
		if _, err := s.Approvals.Decide(ctx, api.Decision{ID: id, Approve: yes, By: r.Scope}); err != nil && !errors.Is(err, api.ErrNotUsable) {
			return nil, err
		}
	}
	return ids, nil
}

// openQuestion returns the holds of the last question, if nothing but this same reply has followed it.
func openQuestion(snap *state.Snapshot, r *run) ([]string, error) {
	answered, since, err := snap.Unanswered(r.Scope, r.Conversation)
	if err != nil {
		return nil, err
	}
	entries, err := snap.Journal(r.Scope, r.Conversation, answered, 0)
	i := slices.IndexFunc(entries, func(e state.Entry) bool { return state.OriginOf(e.Record).Step == provenance.StepQuestion })
	if err != nil || i < 0 {
		return nil, err
	}
	question, words := entries[i].Record, snap.Keys.Content(r.request.Text, nil)
	if slices.ContainsFunc(since, func(m *ledger.Record) bool { return m.Pos > question.Pos && state.MemoryOf(m).ContentDigest != words }) {
		return nil, nil
	}
	return state.IDs(state.RemarkOf(question).About), nil
}
