package adapter

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// State implements api.Store.
func (m *Monitor) State(ctx context.Context, f api.Fact) (_ api.Fact, err error) {
	defer classifyInto(&err)
	err = errors.Join(checkScopes(f.Scope, nil), requireName("a fact's domain", f.Domain), checkName("the source", f.Source),
		checkSubject(f.Subject), checkName("the kind", string(f.Kind)), checkText("the value", f.Value, api.MaxText))
	if err != nil {
		return api.Fact{}, err
	}
	if err := f.Kind.Check(); err != nil {
		return api.Fact{}, invalid("%w", err)
	}
	value := prose.Parse(f.Kind, f.Value)
	switch {
	case f.Kind == provenance.Free:
		return api.Fact{}, invalid("a fact cannot be of kind free")
	case !value.Valid():
		return api.Fact{}, invalid("the value is not exactly one %s", f.Kind)
	}
	err = m.update(ctx, func(b *batch) error {
		if !f.Expires.IsZero() && !f.Expires.After(b.time) {
			return invalid("the fact has already expired")
		}
		by := stater{scope: f.Scope, channel: api.Channel{Source: cmp.Or(f.Source, "host"), Domain: f.Domain, Trust: provenance.System}, expires: f.Expires}
		facts, err := b.state(by, []gate.Statement{{Subject: f.Subject, Value: value}})
		if err != nil {
			return err
		}
		if len(facts) == 0 {
			return invalid("the fact's source or domain is revoked; lift the revocation first")
		}
		f = factOf(facts[0])
		return nil
	})
	if err != nil {
		return api.Fact{}, err
	}
	return f, nil
}

func checkSubject(subject string) error {
	if subject != "" && !prose.Subject(subject).Valid() {
		return invalid("a subject has from one to %d words", prose.MaxSubjectWords)
	}
	return checkName("the subject", subject)
}

// Facts implements api.Store.
func (m *Monitor) Facts(ctx context.Context, scope string) (_ []api.Fact, err error) {
	defer classifyInto(&err)
	v, err := m.view(ctx)
	if err != nil {
		return nil, err
	}
	key := m.keys.facts
	if scope != "" {
		key = m.keys.scope(scope)
	}
	live, _, err := v.facts(key)
	var facts []api.Fact
	for _, r := range live {
		facts = append(facts, factOf(r))
	}
	return facts, err
}

func factOf(r *ledger.Record) api.Fact {
	d := &r.Detail
	return api.Fact{ID: recordID(r.Pos), Scope: d.Scope, Domain: d.Domain, Source: d.Source, Subject: d.Subject,
		Kind: d.Kind, Value: d.Value, Trust: r.Trust, Time: r.Time.UTC(), Expires: timeOf(d.Expires)}
}

func timeOf(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}

func microsOf(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMicro()
}

// facts returns the live facts under a key, and the first one that is not revoked.
func (v *view) facts(key ledger.Key) (live []*ledger.Record, first *ledger.Record, err error) {
	standing, err := v.unreplaced(key, func(r *ledger.Record) {
		if first == nil && !v.rules.revoked(r) {
			first = r
		}
	})
	return slices.DeleteFunc(standing, v.rules.revoked), first, err
}

// unreplaced returns the facts under a key that have not expired or been replaced, revoked ones too.
func (v *view) unreplaced(key ledger.Key, each func(*ledger.Record)) ([]*ledger.Record, error) {
	var facts []*ledger.Record
	var replaced []int64
	for r, err := range v.Under(key) {
		switch {
		case err != nil:
			return nil, err
		case r.Kind == ledger.Retire:
			replaced = append(replaced, r.Targets...)
		case r.Kind == ledger.Fact && !r.Erased:
			if each(r); !v.expired(r) {
				facts = append(facts, r)
			}
		}
	}
	slices.Sort(replaced)
	return slices.DeleteFunc(facts, func(r *ledger.Record) bool {
		_, found := slices.BinarySearch(replaced, r.Pos)
		return found
	}), nil
}

// A stater is a trusted source of facts.
type stater struct {
	scope   string
	channel api.Channel
	expires time.Time
	slack   time.Duration // a fact that expires within this of expires is not written again
	causes  []*ledger.Record
}

// A slot is what a later statement replaces: one domain's values of one kind for one subject.
type slot struct {
	subject prose.Key
	kind    provenance.Kind
}

// state records statements, and returns the live facts that hold them.
func (b *batch) state(by stater, statements []gate.Statement) ([]*ledger.Record, error) {
	var facts []*ledger.Record
	var slots []slot
	earlier := map[slot][]*ledger.Record{}
	stated := map[ledger.Key]*ledger.Record{} // by Digest; nil where nothing new was written
	for _, s := range statements {
		r, at := b.fact(by, s)
		if _, repeated := stated[r.Detail.Digest]; repeated {
			continue
		}
		stated[r.Detail.Digest] = nil
		standing, known := earlier[at]
		if !known {
			// The subject's key is the first; with no subject, the value's is.
			all, err := b.unreplaced(r.ValueKeys[0], func(*ledger.Record) {})
			if err != nil {
				return nil, err
			}
			standing = slices.DeleteFunc(all, func(old *ledger.Record) bool {
				return old.Detail.Domain != r.Detail.Domain || old.Detail.Kind != at.kind || at.subject == "" && old.Detail.Digest != r.Detail.Digest
			})
			if at.subject != "" {
				earlier[at], slots = standing, append(slots, at)
			}
		}
		if s.Echoed || b.rules.revoked(r) {
			continue
		}
		same := slices.DeleteFunc(slices.Clone(standing), func(old *ledger.Record) bool { return old.Detail.Digest != r.Detail.Digest })
		if i := slices.IndexFunc(same, func(old *ledger.Record) bool { return b.fresh(old, r, by.slack) }); i >= 0 {
			facts = append(facts, same[i])
			continue
		}
		facts = append(facts, b.add(r, by.causes...))
		for _, old := range same {
			if old.Trust == r.Trust { // a tool's renewal does not shorten the host's fact
				b.replaceFact(old)
			}
		}
	}
	for _, at := range slots {
		for _, old := range earlier[at] {
			if _, again := stated[old.Detail.Digest]; !again {
				b.replaceFact(old)
			}
		}
	}
	return facts, nil
}

// fresh reports whether an old fact makes its renewal needless.
func (b *batch) fresh(old, renewal *ledger.Record, slack time.Duration) bool {
	gap := time.Duration(renewal.Detail.Expires-old.Detail.Expires) * time.Microsecond
	return old.Trust == renewal.Trust && old.Detail.Source == renewal.Detail.Source && gap.Abs() <= slack && !b.rules.revoked(old)
}

func (b *batch) fact(by stater, s gate.Statement) (*ledger.Record, slot) {
	subject, domain := strings.Join(strings.Fields(s.Subject), " "), strings.ToLower(strings.TrimSpace(by.channel.Domain))
	at := slot{prose.Parse("name:subject", subject).Key, s.Value.Kind}
	r := b.record(ledger.Fact, by.scope, ledger.Detail{
		Source: by.channel.Source, Domain: domain, Subject: subject, Kind: at.kind, Value: s.Value.Raw, Expires: microsOf(by.expires),
		Digest: b.ledger.Digest("statement", by.scope, domain, string(at.subject), string(at.kind), string(s.Value.Key)),
	})
	r.Trust, r.Time, r.Keys = by.channel.Trust, b.time, append(r.Keys, b.keys.facts)
	if at.subject != "" {
		r.ValueKeys = append(r.ValueKeys, b.keys.subject(by.scope, at.subject))
	}
	r.ValueKeys = append(r.ValueKeys, b.keys.fact(by.scope, s.Value.Key))
	if implied := s.Value.Implied(); implied != "" {
		r.ValueKeys = append(r.ValueKeys, b.keys.fact(by.scope, implied))
	}
	return r, at
}

// replaceFact ends a fact for good, even if what replaced it is later revoked.
func (b *batch) replaceFact(old *ledger.Record) {
	r := b.record(ledger.Retire, old.Detail.Scope, ledger.Detail{})
	r.Targets, r.Keys, r.ValueKeys = []int64{old.Pos}, append(r.Keys, b.keys.facts), slices.Clone(old.ValueKeys)
	b.add(r)
}
