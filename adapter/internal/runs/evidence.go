package runs

import (
	"slices"

	"github.com/colorfast/colorfast/adapter/internal/label"
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// evidence answers the gate from the ledger, for one call of a run.
type evidence struct {
	*run
	snap *state.Snapshot
}

func anyRecord(*ledger.Record) bool { return true }

// earliest lowers first to a record's place, if there is a record.
func earliest(first *gate.Origin, record *ledger.Record) {
	if record != nil && label.Origin(record).Before(*first) {
		*first = label.Origin(record)
	}
}

// firstUnder lowers first to the place of the oldest wanted record under some keys.
func (e evidence) firstUnder(first *gate.Origin, wanted func(*ledger.Record) bool, keys ...ledger.Key) error {
	for _, key := range keys {
		record, err := e.snap.FirstEver(key, wanted)
		if err != nil {
			return err
		}
		earliest(first, record)
	}
	return nil
}

func (e evidence) Standing(value prose.Value) (s gate.Standing, err error) {
	for _, scope := range e.Scopes() {
		if err := e.addStanding(scope, value, &s); err != nil {
			return s, err
		}
	}
	err = e.firstUnder(&s.Declined, anyRecord, e.snap.Keys.Declined(e.Scope, e.Conversation, value.Fold))
	return s, err
}

func (e evidence) addStanding(scope string, value prose.Value, s *gate.Standing) error {
	amount := value.Kind == provenance.Amount
	key := e.snap.Keys.Fact(scope, value.Key)
	live, err := e.snap.Facts(key)
	if err != nil {
		return err
	}
	if s.Facts, err = e.appendFacts(s.Facts, live); err != nil || amount && scope != e.Scope {
		return err
	}
	oldest, err := e.snap.FirstFact(key)
	if err != nil {
		return err
	}
	if !amount && oldest != nil && e.Believes(oldest) {
		earliest(&s.Named, oldest)
	}
	named, err := label.FirstNamed(e.snap, e.Reader, scope, value.Lasting())
	if err != nil {
		return err
	}
	earliest(&s.Named, named)
	return e.firstUnder(&s.Sighted, anyRecord, e.snap.Keys.Sightings(scope, e.Conversation, value)...)
}

func (e evidence) appendFacts(facts []gate.Fact, records []*ledger.Record) ([]gate.Fact, error) {
	for _, r := range records {
		f := state.FactOf(r)
		// Format 1 remembered an approved call's text too, which must vouch for nothing.
		if !e.Believes(r) || r.Trust == provenance.UserConfirmed && f.Kind == provenance.Text {
			continue
		}
		contested, err := e.snap.Contested(r)
		if err != nil {
			return nil, err
		}
		facts = append(facts, gate.Fact{Ref: int(r.Pos), Domain: f.Domain, Subject: f.Subject, Kind: f.Kind, Trust: r.Trust, Contested: contested})
	}
	return facts, nil
}

func (e evidence) About(subjects []prose.Key) ([]gate.Fact, error) {
	keys := make([]ledger.Key, 0, len(subjects))
	for _, scope := range e.Scopes() {
		for _, subject := range subjects {
			keys = append(keys, e.snap.Keys.Subject(scope, subject))
		}
	}
	keys = state.KeySet(keys)
	expecting := e.snap.Expecting(keys)
	var all []*ledger.Record
	for _, key := range keys {
		live, err := expecting.Facts(key)
		if err != nil {
			return nil, err
		}
		all = append(all, live...)
	}
	slices.SortFunc(all, func(a, b *ledger.Record) int { return int(a.Pos - b.Pos) })
	return e.appendFacts(nil, slices.CompactFunc(all, func(a, b *ledger.Record) bool { return a.Pos == b.Pos }))
}

func (e evidence) Replaces(f gate.Fact) (bool, error) {
	record, err := e.snap.Get(int64(f.Ref))
	if err != nil {
		return false, err
	}
	return e.snap.Replaces(record)
}

func (e evidence) Acts(after int64) (acts []gate.Act, err error) {
	// With no message to start from, a conversation of any age would be read whole.
	const mostUnbounded = 1000
	for r, err := range e.snap.UsedOrders(e.Scope, e.Thread) {
		if err != nil {
			return nil, err
		}
		at := label.Origin(r).At
		if at <= after || after == 0 && len(acts) == mostUnbounded {
			break
		}
		v := state.VerdictOf(r)
		acts = append(acts, gate.Act{At: at, Tool: v.Tool, Input: v.Input})
	}
	return acts, nil
}

func (e evidence) Spent(tool string) ([]string, error) { return e.snap.AllowanceSpent(e.Scope, tool) }

func (e evidence) Leads(value prose.Value) (leads gate.Leads, err error) {
	find := func(m state.Mark, key prose.Key) (record *ledger.Record) {
		if err == nil {
			record, err = e.snap.FirstMarked(e.Scope, e.Thread, m, key)
		}
		return record
	}
	if row := find(state.ByAuthor, value.Lasting()); row != nil {
		leads.Author = label.AuthorOrigin(row)
	}
	earliest(&leads.Stranger, find(state.ByStranger, value.Fold))
	if value.Kind == provenance.URL {
		earliest(&leads.Seen, find(state.SeenLink, value.Key))
		earliest(&leads.Site, find(state.SiteLink, value.Key))
	}
	return leads, err
}

func (e evidence) Written(value prose.Value, folds []prose.Key) (first gate.Origin, err error) {
	var keys []ledger.Key
	for _, fold := range folds {
		keys = append(keys, e.snap.Keys.Written(e.Scope, fold))
	}
	if err := e.firstUnder(&first, anyRecord, keys...); err != nil {
		return first, err
	}
	// Before the policy had authors or follow, a call left only the sightings of its free text.
	untraced := func(r *ledger.Record) bool { return r.Kind == ledger.Verdict && !state.VerdictOf(r).Traced }
	err = e.firstUnder(&first, untraced, e.snap.Keys.Sightings(e.Scope, e.Conversation, value)...)
	return first, err
}
