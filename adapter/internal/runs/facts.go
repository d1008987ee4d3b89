package runs

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

const (
	// subjectBytes is how much of a request is read for subjects whose facts are shown.
	subjectBytes  = 512
	maxShownFacts = 16
)

// showFacts shows the run the newest live facts about the subjects that its request names.
func (r *run) showFacts(snap *state.Snapshot, minTrust provenance.Trust) (shown []api.Fact, err error) {
	if some, err := snap.First(snap.Keys.AllFacts, anyRecord); some == nil {
		return nil, err
	}
	var subjects []prose.Key
	for _, m := range prose.SubjectsIn(r.request.Text[:min(len(r.request.Text), subjectBytes)]) {
		subjects = append(subjects, m.Key)
	}
	facts, err := evidence{r, snap}.About(subjects)
	if err != nil {
		return nil, err
	}
	facts = slices.DeleteFunc(facts, func(f gate.Fact) bool { return f.Contested || f.Trust < minTrust })
	for _, f := range facts[max(0, len(facts)-maxShownFacts):] {
		record, err := snap.Get(int64(f.Ref))
		if err != nil {
			return nil, err
		}
		// The run derives from it, but gets no text: a fact vouches by the gate's own rules, and never as prose.
		r.See(snap, label.Event{Record: record, Recalled: true, Origin: label.Origin(record), Trust: provenance.Agent, Elsewhere: true})
		fact, err := snap.DescribeRenewed(record)
		if err != nil {
			return nil, err
		}
		shown = append(shown, fact)
	}
	return shown, nil
}
