package adapter

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/ledger"
)

// History implements api.Store.
func (m *Monitor) History(ctx context.Context, scope, conversation string, last int) (_ []api.Memory, err error) {
	defer classifyInto(&err)
	if err := checkConversation(scope, conversation); err != nil {
		return nil, err
	}
	v, err := m.view(ctx)
	if err != nil {
		return nil, err
	}
	history, err := v.history(ctx, reader{scope: scope, conversation: conversation}, max(last, 0))
	return plain(history), err
}

func checkConversation(scope, conversation string) error {
	return errors.Join(checkScopes(scope, nil), requireName("a conversation", conversation))
}

func (v *view) history(ctx context.Context, who reader, last int) ([]found, error) {
	records, err := v.messages(who.scope, who.conversation, last)
	if err != nil {
		return nil, err
	}
	states, err := v.statesOf(records)
	if err != nil {
		return nil, err
	}
	return v.fetch(ctx, who, slices.DeleteFunc(states, func(s stored) bool { return s.revoked }))
}

// messages returns the records of a conversation's last messages, oldest first.
func (v *view) messages(scope, conversation string, last int) ([]*ledger.Record, error) {
	var older, newer []*ledger.Record
	for r, err := range v.Backward(v.keys.conversation(scope, conversation)) {
		if err != nil {
			return nil, err
		}
		if r.Kind == ledger.History {
			kept := r.Targets
			if last > 0 {
				kept = kept[max(0, len(kept)-last+len(newer)):]
			}
			if older, err = v.getAll(kept); err != nil {
				return nil, err
			}
			break
		}
		if newer = append(newer, r); len(newer) == last {
			break
		}
	}
	slices.Reverse(newer)
	return append(older, newer...), nil
}

// SetHistory implements api.Store.
func (m *Monitor) SetHistory(ctx context.Context, scope, conversation string, ids []string) (err error) {
	defer classifyInto(&err)
	if err := checkConversation(scope, conversation); err != nil {
		return err
	}
	return m.update(ctx, func(b *batch) error {
		states, err := b.storedAll(ids)
		if err != nil {
			return err
		}
		positions := make([]int64, len(ids))
		for i, s := range states {
			if s.Record == nil || s.gone || s.Detail.Scope != scope {
				return notFound("memory", ids[i])
			}
			positions[i] = s.Pos
		}
		b.setHistory(scope, conversation, positions)
		return nil
	})
}

func (b *batch) setHistory(scope, conversation string, positions []int64) {
	r := b.record(ledger.History, scope, ledger.Detail{Conversation: conversation})
	r.Targets, r.Keys = positions, append(r.Keys, b.keys.conversation(scope, conversation))
	b.add(r)
}

// Clear implements api.Store. The ledger goes first, so that a point which the store
// fails to delete is already out of use; clearing again deletes it.
func (m *Monitor) Clear(ctx context.Context, scope, conversation string) (err error) {
	defer classifyInto(&err)
	if err := errors.Join(checkScopes(scope, nil), checkName("the conversation", conversation)); err != nil {
		return err
	}
	key := m.keys.scope(scope)
	if conversation != "" {
		key = m.keys.conversation(scope, conversation)
	}
	v, err := m.view(ctx)
	if err != nil {
		return err
	}
	var records []*ledger.Record
	var ids []string
	for r, err := range v.Under(key) {
		if err != nil {
			return err
		}
		if r.Kind == ledger.Memory && !r.Erased {
			records, ids = append(records, r), append(ids, r.Detail.Point)
		}
	}
	states, err := v.statesOf(records)
	if err != nil {
		return err
	}
	err = m.update(ctx, func(b *batch) error {
		b.retire(scope, states)
		if conversation != "" {
			b.setHistory(scope, conversation, nil)
		}
		return nil
	})
	if err != nil || len(ids) == 0 {
		return err
	}
	return m.backend.Delete(ctx, ids)
}

// retire takes memories out of recall: for as long as their summary stands or, with none, for good.
func (b *batch) retire(scope string, memories []stored, summary ...*ledger.Record) {
	for some := range slices.Chunk(memories, 64) {
		r := b.record(ledger.Retire, scope, ledger.Detail{})
		for _, s := range some {
			r.Targets, r.Keys = append(r.Targets, s.Pos), append(r.Keys, b.keys.point(s.Detail.Point))
		}
		b.add(r, summary...)
	}
}

// Memories implements api.Store.
func (m *Monitor) Memories(ctx context.Context, l api.Listing) (_ []api.Memory, err error) {
	defer classifyInto(&err)
	var who reader
	if l.Run != "" || l.Scope != "" {
		if who, err = m.readerFor(l.Run, l.Scope, nil); err != nil {
			return nil, err
		}
	}
	v, err := m.view(ctx)
	if err != nil {
		return nil, err
	}
	memories, err := v.list(ctx, who, l)
	if err != nil {
		return nil, err
	}
	return m.show(ctx, l.Run, memories)
}

func (v *view) list(ctx context.Context, who reader, l api.Listing) ([]found, error) {
	after, err := cursor(l.After, -1)
	if err != nil {
		return nil, err
	}
	var all []stored
	take := func(states []stored, err error) error {
		for _, s := range states {
			if s.Record != nil && !s.gone && s.Pos > after && who.reads(s.Detail.Scope) && (l.Retired || s.live()) {
				all = append(all, s)
			}
		}
		return err
	}
	keys := []ledger.Key{v.keys.memories}
	if who.scope != "" {
		keys = nil
		for _, scope := range who.scopes() {
			keys = append(keys, v.keys.scope(scope))
		}
	}
	if len(l.IDs) > 0 {
		keys, err = nil, take(v.storedAll(l.IDs))
	}
	for _, key := range keys {
		before := len(all)
		for page, err := range pages(v.Under(key), func(r *ledger.Record) bool { return r.Kind == ledger.Memory && r.Pos > after }) {
			if err := errors.Join(err, take(v.statesOf(page))); err != nil {
				return nil, err
			}
			if l.Limit > 0 && len(all)-before >= l.Limit {
				break
			}
		}
	}
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b stored) int { return int(a.Pos - b.Pos) })
	all = slices.CompactFunc(all, func(a, b stored) bool { return a.Pos == b.Pos })
	if l.Limit > 0 {
		all = all[:min(len(all), l.Limit)]
	}
	return v.fetch(ctx, who, all)
}

// cursor reads the ID at which a page ended.
func cursor(after string, otherwise int64) (int64, error) {
	if after == "" {
		return otherwise, nil
	}
	pos, ok := position(after)
	if !ok {
		return 0, invalid("%.40q is not a record's ID, such as r12", after)
	}
	return pos, nil
}

// pages groups the wanted records.
func pages(records iter.Seq2[*ledger.Record, error], wanted func(*ledger.Record) bool) iter.Seq2[[]*ledger.Record, error] {
	return func(yield func([]*ledger.Record, error) bool) {
		var page []*ledger.Record
		for r, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			if wanted(r) {
				page = append(page, r)
			}
			if len(page) == pageSize {
				if !yield(page, nil) {
					return
				}
				page = nil
			}
		}
		if len(page) > 0 {
			yield(page, nil)
		}
	}
}
