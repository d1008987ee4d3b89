package runs

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// retryable reports whether nothing has acted and only memories of other conversations taint.
// Without a message of its own conversation, "send it" would mean something else.
func (m *model) retryable(revocations *state.Revocations) bool {
	if m.acted || m.retried || m.joined {
		return false
	}
	for _, e := range m.Events {
		if e.Change == nil && e.Untrusted(revocations) && (!e.Recalled || !e.Elsewhere) {
			return false
		}
	}
	return m.Index.Tainted()
}

// Retry starts a run again without its untrusted memories.
func (s *Service) Retry(ctx context.Context, id string) (api.Run, error) {
	r, err := s.acquire(id)
	if err != nil {
		return api.Run{}, err
	}
	defer r.Unlock()
	snap, err := r.Snapshot(ctx)
	if err != nil {
		return api.Run{}, err
	}
	if r.retry == nil || !r.retryable(snap.Revocations) {
		return api.Run{}, check.Invalid("a run is retried only once, after a verdict with Retry set, and if it has neither acted nor seen more untrusted text")
	}

	r.retried = true
	withdrawn := r.WithdrawRecalled(snap)
	r.Change(func(run *gate.Run) { run.Retrying(r.retry) })
	shown, snap, err := s.recollect(ctx, r, max(r.request.MinTrust, provenance.Agent))
	if err != nil {
		return api.Run{}, r.TaintUnseen(err)
	}
	originals, err := s.Recall.Originals(ctx, snap, r.Reader, withdrawn, r.request.MinTrust)
	if err != nil {
		return api.Run{}, r.TaintUnseen(err)
	}
	already := slices.Concat(shown.History, shown.Recalled)
	originals = slices.DeleteFunc(originals, func(c label.Checked) bool {
		return slices.ContainsFunc(already, func(m api.Memory) bool { return m.ID == c.ID })
	})
	shown.Recalled = append(shown.Recalled, r.SeeMemories(snap, r.Reader, originals, true)...)
	shown.ID, shown.Tainted = r.id, r.Index.Tainted()
	return shown, nil
}
