package state

import (
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A FactSource is a trusted source of facts.
type FactSource struct {
	Scope   string
	Channel api.Channel
	Expires time.Time
	Slack   time.Duration // a fact that expires within this of Expires is not written again
	Causes  []*ledger.Record
}

// A slot is what a later statement replaces: one domain's values of one kind for one subject.
type slot struct {
	subject prose.Key
	kind    provenance.Kind
}

// State records statements, and returns the live facts that hold them. One with no valid value ends its slot's facts.
func (b *Batch) State(by FactSource, statements []gate.Statement) ([]*ledger.Record, error) {
	var facts []*ledger.Record
	var slots []slot
	earlier := map[slot][]*ledger.Record{}
	stated := map[ledger.Key]*ledger.Record{} // by statement; nil where nothing new was written
	for _, s := range statements {
		r, at := b.fact(by, s)
		statement := FactOf(r).StatementDigest
		if _, repeated := stated[statement]; repeated {
			continue
		}
		stated[statement] = nil
		standing, known := earlier[at]
		if !known {
			// The subject's key is the first; with no subject, the value's is.
			all, err := b.unreplaced(r.ValueKeys[0], func(*ledger.Record) {})
			if err != nil {
				return nil, err
			}
			standing = slices.DeleteFunc(all, func(old *ledger.Record) bool {
				return old.ValueKeys[0] != r.ValueKeys[0] || old.Detail.Domain != r.Detail.Domain || old.Detail.Kind != at.kind || at.subject == "" && FactOf(old).StatementDigest != statement
			})
			if at.subject != "" {
				earlier[at], slots = standing, append(slots, at)
			}
		}
		if s.Echoed || !s.Value.Valid() || b.Revocations.Revoked(r) {
			continue
		}
		same := slices.DeleteFunc(slices.Clone(standing), func(old *ledger.Record) bool { return FactOf(old).StatementDigest != statement })
		if i := slices.IndexFunc(same, func(old *ledger.Record) bool { return b.fresh(old, r, by.Slack) }); i >= 0 {
			facts = append(facts, same[i])
			continue
		}
		facts = append(facts, b.Add(r, by.Causes...))
		for _, old := range same {
			if old.Trust == r.Trust { // a tool's renewal does not shorten the host's fact
				b.replaceFact(old)
			}
		}
	}
	for _, at := range slots {
		for _, old := range earlier[at] {
			if _, again := stated[FactOf(old).StatementDigest]; !again {
				b.replaceFact(old)
			}
		}
	}
	return facts, nil
}

// fresh reports whether an old fact makes its renewal needless.
func (b *Batch) fresh(old, renewal *ledger.Record, slack time.Duration) bool {
	gap := time.Duration(renewal.Detail.Expires-old.Detail.Expires) * time.Microsecond
	return old.Trust == renewal.Trust && old.Detail.Source == renewal.Detail.Source && gap.Abs() <= slack && !b.Revocations.Revoked(old)
}

func (b *Batch) fact(by FactSource, s gate.Statement) (*ledger.Record, slot) {
	subject, domain := strings.Join(strings.Fields(s.Subject), " "), strings.ToLower(strings.TrimSpace(by.Channel.Domain))
	at := slot{prose.Parse("name:subject", subject).Key, s.Value.Kind}
	r := b.Keys.newRecord(ledger.Fact, by.Scope, ledger.Detail{
		Source: by.Channel.Source, Domain: domain, Subject: subject, Kind: at.kind, Value: s.Value.Raw, Expires: microsOf(by.Expires),
		Digest: b.Keys.Statement(by.Scope, domain, at.subject, s.Value),
	})
	r.Trust, r.Time, r.Keys = by.Channel.Trust, b.Time, append(r.Keys, b.Keys.AllFacts)
	if at.subject != "" {
		r.ValueKeys = append(r.ValueKeys, b.Keys.Subject(by.Scope, at.subject))
	}
	r.ValueKeys = append(r.ValueKeys, b.Keys.Fact(by.Scope, s.Value.Key))
	if implied := s.Value.Implied(); implied != "" {
		r.ValueKeys = append(r.ValueKeys, b.Keys.Fact(by.Scope, implied))
	}
	if short := prose.ShortSubject(subject); short.Valid() { // so that "Acme" finds "Acme Corp"
		r.ValueKeys = append(r.ValueKeys, b.Keys.Subject(by.Scope, short.Key))
	}
	return r, at
}

// replaceFact ends a fact for good, even if what replaced it is later revoked.
func (b *Batch) replaceFact(old *ledger.Record) {
	r := b.Keys.newRecord(ledger.Retire, old.Detail.Scope, ledger.Detail{})
	r.Targets, r.Keys, r.ValueKeys = []int64{old.Pos}, append(r.Keys, b.Keys.AllFacts), slices.Clone(old.ValueKeys)
	b.Add(r)
}
