package recall

import (
	"context"
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/backend"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/adapter/internal/wordindex"
)

// check gives hits their label and their true shelf, or marks them as out. All hits of one
// wording are checked together, so that the most trusted of them stays.
func (r *ranking) check(ctx context.Context, hits []*candidate) error {
	if !r.Documents {
		wordings := make(map[wordindex.Wording]bool, len(hits))
		for _, c := range hits {
			wordings[c.wording] = true
		}
		hits = slices.DeleteFunc(slices.Clone(r.hits), func(c *candidate) bool { return !wordings[c.wording] })
	}
	ids := make([]string, len(hits))
	for i, c := range hits {
		ids[i] = c.ID
	}
	states, err := r.snap.Points(ids)
	if err != nil {
		return err
	}
	for i, c := range hits {
		r.label(ctx, c, states[i])
	}
	if r.forPrompt {
		if err := r.dropOutdated(hits); err != nil {
			return err
		}
	}
	if !r.Documents {
		r.dropRepeats(hits)
	}
	return nil
}

func (r *ranking) label(ctx context.Context, c *candidate, stored state.Stored) {
	var f label.Checked
	switch {
	case stored.Record == nil && r.Documents && r.Unrecorded && !c.Message && c.Scope == "": // one with a scope is an unfinished write
		f.Memory = api.Memory{ID: c.ID, Text: c.Text, Metadata: c.Metadata, Status: api.Unrecorded}
	case stored.Live() && r.who.Reads(stored.Memory().Scope) && (!r.Documents || stored.Memory().Role == ""):
		f = r.Check(ctx, r.snap, r.who, stored, &c.Point)
	}
	hinted := c.shelf
	f.Score, c.checked, c.shelf = c.Score, &f, backend.ShelfUntrusted
	if !f.Label.Trust.Taints() {
		c.shelf = label.ShelfOf(stored)
	}
	if f.Status == "" || f.Label.Trust < r.MinTrust {
		c.out = true
		c.answer.refused++
	} else if r.forPrompt && c.shelf != hinted {
		c.out = !r.scale.bears(c)
	}
}

// dropRepeats leaves one text of each wording. An untrusted copy never hides a trusted text.
func (r *ranking) dropRepeats(hits []*candidate) {
	kept := make(map[wordindex.Wording]*label.Checked, len(r.shown)+len(hits))
	offer := func(wording wordindex.Wording, f *label.Checked) {
		if other := kept[wording]; other == nil || f.Label.Trust > other.Label.Trust {
			kept[wording] = f
		}
	}
	if r.shownWordings == nil {
		for i := range r.shown {
			r.shownWordings = append(r.shownWordings, wordindex.WordingOf(r.shown[i].Text))
		}
	}
	for i, wording := range r.shownWordings {
		offer(wording, &r.shown[i])
	}
	for _, c := range hits {
		if !c.out {
			offer(c.wording, c.checked)
		}
	}
	for _, c := range hits {
		if !c.out && kept[c.wording] != c.checked {
			c.out = true
			c.answer.repeats++
		}
	}
}
