package adapter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/ablate"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Remember implements api.Store.
func (m *Monitor) Remember(ctx context.Context, w api.Write) (_ []string, err error) {
	defer classifyInto(&err)
	if err := errors.Join(checkChannel(w.Channel), checkName("the conversation", w.Conversation)); err != nil {
		return nil, err
	}
	if w.Run == "" {
		if err := checkScopes(w.Scope, nil); err != nil {
			return nil, err
		}
	}
	if len(w.Replaces) > 0 && (w.Run == "" || len(w.Items) == 0) {
		return nil, invalid("memories are replaced only by what a run writes after seeing them")
	}
	if w.Items, err = m.prepare(ctx, w.Items); err != nil || len(w.Items) == 0 {
		return nil, err
	}
	if w.Run == "" {
		return m.store(ctx, w)
	}
	r, err := m.acquire(w.Run)
	if err != nil {
		return nil, err
	}
	defer r.unlock()
	if cmp.Or(w.Scope, r.scope) != r.scope {
		return nil, invalid("a run writes only to its own scope")
	}
	return m.storeInRun(ctx, r, w)
}

// prepare checks every item before anything is written, and embeds them.
func (m *Monitor) prepare(ctx context.Context, items []api.Item) (_ []api.Item, err error) {
	if len(items) > api.MaxBatch {
		return nil, fmt.Errorf("%w: %d items in one write; the most is %d", api.ErrTooLarge, len(items), api.MaxBatch)
	}
	items = slices.Clone(items)
	for i := range items {
		item := &items[i]
		item.Metadata, err = cleanMetadata(item.Metadata)
		if err := errors.Join(err, checkText("the text", item.Text, api.MaxText), checkName("the role", string(item.Role))); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	if items, err = api.EmbedItems(ctx, m.config.Embedder, items); err != nil {
		return nil, err
	}
	for i, item := range items {
		if err := m.checkVector(item.Vector); err != nil {
			return nil, fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return items, nil
}

// store writes items under the channel that the host names.
func (m *Monitor) store(ctx context.Context, w api.Write) ([]string, error) {
	drafts, mentions := make([]*draft, len(w.Items)), make([][]prose.Mention, len(w.Items))
	var texts []ledger.Key
	for i, item := range w.Items {
		channel, step := w.Channel, provenance.StepStored
		if item.Role == api.RoleAssistant {
			channel, step = api.External("agent"), provenance.StepDerived
		}
		drafts[i] = m.draft(w.Scope, w.Conversation, item, channel, step)
		if item.Role == api.RoleAssistant {
			drafts[i].record.Detail.Via = "unseen"
			drafts[i].record.ValueKeys = m.sightings(w.Scope, w.Conversation, item.Text)
		} else if channel.Trust.Vouches() {
			mentions[i], texts = prose.Lasting(item.Text), append(texts, m.keys.text(w.Scope, item.Text))
		}
	}
	err := m.update(ctx, func(b *batch) error {
		if err := b.Prefetch(texts); err != nil {
			return err
		}
		for i, d := range drafts {
			if err := b.trace(d, w.Items[i]); err != nil {
				return err
			}
			if d.record.Trust.Vouches() {
				d.originate(m, mentions[i])
			}
			b.label(d)
		}
		return nil
	})
	return m.put(ctx, drafts, err)
}

// trace finds what a draft was made from, and lowers its trust to theirs.
func (b *batch) trace(d *draft, item api.Item) (err error) {
	r, who := d.record, reader{scope: d.record.Detail.Scope}
	copyOf := func(original *ledger.Record, trust provenance.Trust) {
		d.parents = append(d.parents, original)
		if trust < r.Trust {
			r.Trust, r.Detail.Via = trust, cmp.Or(original.Detail.Via, original.Detail.Source)
		}
	}
	for _, id := range item.From {
		switch s, err := b.stored(id); {
		case err != nil:
			return err
		case s.Record == nil || s.Erased:
			r.Trust = provenance.Unknown
		case who.believes(s.Record) && b.intact(s.Record, item.Text, item.Metadata):
			copyOf(s.Record, s.Trust)
		default:
			copyOf(s.Record, min(s.Trust, provenance.External))
		}
	}
	// A user may type what the agent once said. A document with that text is a copy.
	if r.Trust.Vouches() && item.Role != api.RoleUser {
		for original, err := range b.Under(b.keys.text(who.scope, item.Text)) {
			if err != nil {
				return err
			}
			copyOf(original, original.Trust)
			break
		}
	}
	// Outside a run, the best guess at what a model saw is its conversation.
	if r.Detail.Via == "unseen" && item.Role == api.RoleAssistant && r.Detail.Conversation != "" {
		recent, err := b.messages(who.scope, r.Detail.Conversation, 20)
		d.parents = append(d.parents, recent...)
		return err
	}
	return nil
}

// storeInRun writes what a model made of all that it has seen.
func (m *Monitor) storeInRun(ctx context.Context, r *run, w api.Write) ([]string, error) {
	replaced, err := r.replaceable(w.Replaces)
	if err != nil {
		return nil, err
	}
	var drafts []*draft
	err = m.commit(ctx, r.mind, func(b *batch) error {
		if slices.ContainsFunc(w.Items, func(item api.Item) bool { return item.Role != "" }) {
			drafts = r.labelRequest(b)
		}
		for _, item := range w.Items {
			d, err := r.labelOutput(b, w, item, replaced)
			if err != nil {
				return err
			}
			drafts = append(drafts, d)
		}
		return nil
	})
	ids, err := m.put(ctx, drafts, err)
	if err != nil {
		return nil, err
	}
	if len(replaced) > 0 {
		err = m.replace(ctx, replaced, drafts[len(drafts)-1].record)
	}
	return ids[len(ids)-len(w.Items):], err
}

// replaceable returns the records of memories that the run has seen and owns.
func (r *run) replaceable(ids []string) ([]*ledger.Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	seen := map[string]*ledger.Record{}
	for _, s := range r.sights {
		if s.record != nil && s.record.Kind == ledger.Memory && s.record.Detail.Scope == r.scope {
			seen[s.ID] = s.record
		}
	}
	records := make([]*ledger.Record, len(ids))
	for i, id := range ids {
		if records[i] = seen[id]; records[i] == nil {
			return nil, invalid("%.64q is not one of the scope's memories that this run has seen", id)
		}
	}
	return records, nil
}

// replace takes originals out of recall, once what stands for them is durable.
func (m *Monitor) replace(ctx context.Context, originals []*ledger.Record, by *ledger.Record) error {
	err := m.update(ctx, func(b *batch) error {
		states, err := b.statesOf(originals)
		b.retire(by.Detail.Scope, states, by)
		return err
	})
	if err != nil {
		return err
	}
	return m.reshelve(ctx, originals)
}

func (r *run) labelRequest(b *batch) []*draft {
	d := r.message
	if r.message = nil; d == nil {
		return nil
	}
	b.label(d)
	return []*draft{d}
}

func (r *run) labelOutput(b *batch, w api.Write, item api.Item, replaced []*ledger.Record) (*draft, error) {
	channel, step := api.Channel{Source: cmp.Or(w.Channel.Source, "agent"), Domain: w.Channel.Domain, Trust: r.trust()}, provenance.StepDerived
	if ablate.Off(ablate.Propagation) {
		channel.Trust = provenance.Agent
	}
	if w.Channel != (api.Channel{}) {
		channel.Trust = min(channel.Trust, w.Channel.Trust)
	}
	if len(replaced) > 0 {
		step = provenance.StepSummary
	}
	conversation := cmp.Or(w.Conversation, r.conversation)
	d := b.draft(r.scope, conversation, item, channel, step)
	d.parents, d.record.Detail.Via = slices.Clone(r.lineage), r.via
	if err := b.trace(d, api.Item{Text: item.Text, Metadata: item.Metadata, From: item.From}); err != nil {
		return nil, err
	}
	for _, original := range replaced {
		d.record.Targets = append(d.record.Targets, original.Pos)
	}
	carried, err := r.carries(b.view, item.Text)
	if err != nil {
		return nil, err
	}
	d.vouch(b.Monitor, carried)
	if r.index.Tainted() {
		d.record.ValueKeys = b.sightings(r.scope, conversation, item.Text)
	}
	b.label(d)
	if item.Role == api.RoleAssistant {
		r.lineage = nil // the message has it all
		r.see(b.view, sight{record: d.record, Text: gate.Text{Origin: origin(d.record), Text: item.Text, Trust: min(d.record.Trust, provenance.Agent), ID: d.point.ID}})
	}
	return d, nil
}

// End implements api.Runs.
func (m *Monitor) End(ctx context.Context, e api.Ending) (err error) {
	defer classifyInto(&err)
	r, err := m.lookup(e.Run, true)
	if err != nil {
		return err
	}
	var answers []api.Item
	var unstorable error
	if !blank(e.Answer) && !r.silent {
		answer := api.Item{Text: clip(e.Answer, len(e.Answer)), Role: api.RoleAssistant}
		if answer.Vector, unstorable = m.embed(ctx, answer.Text, e.Vector); unstorable == nil {
			answers, unstorable = m.prepare(ctx, []api.Item{answer})
		}
	}
	if err := r.lock(); err != nil {
		return err
	}
	defer r.unlock()
	var drafts []*draft
	backdated := len(r.pending) > 0
	err = m.commit(ctx, r.mind, func(b *batch) error {
		drafts = r.labelRequest(b)
		if len(answers) > 0 {
			d, err := r.labelOutput(b, api.Write{}, answers[0], nil)
			if err == nil {
				drafts = append(drafts, d)
			}
			return err
		}
		record := r.source(b.view, api.Channel{Source: "agent", Trust: r.trust()}, provenance.StepDerived)
		record.Detail.Via = r.via
		// An answer that is not stored may still be read, and copied.
		copyable := r.index.Tainted() && !blank(e.Answer)
		if copyable {
			record.ValueKeys = b.sightings(r.scope, r.conversation, clip(e.Answer, api.MaxResult))
		}
		// The last record is the clock's floor, so it must not be one dated when the run saw it.
		if copyable || backdated && len(drafts) == 0 {
			r.derive(b, record)
		}
		return nil
	})
	_, err = m.put(ctx, drafts, err)
	return errors.Join(err, unstorable)
}
