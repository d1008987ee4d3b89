package state

import (
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// A plan is what some statements change in the ledger.
type plan struct {
	by      FactSource
	facts   []*ledger.Record   // the live facts that hold the statements, once it is written
	changes [][]*ledger.Record // still to write, by slot
	records int                // how many they were at first

	// What it rests on.
	size    int64
	epoch   Epoch
	keys    map[ledger.Key]bool
	read    int
	rosters map[ledger.Key]*ledger.Record
}

// A slot is what a later statement replaces: one domain's values of one kind for one subject.
// With no subject, each value has a slot to itself.
type slot struct {
	key  ledger.Key // the subject's, or the value's
	kind provenance.Kind
}

func slotOf(fact *ledger.Record) slot { return slot{fact.ValueKeys[0], fact.Detail.Kind} }

// A slotPlan is a slot's part of a plan.
type slotPlan struct {
	earlier          []term
	byStatement      map[ledger.Key][]term
	stated           map[ledger.Key]bool
	added, overtaken []*ledger.Record // new facts, and older records of the same statements
}

// plan works out the changes. New facts are dated at.
func (snap *Snapshot) plan(by FactSource, statements []gate.Statement, at time.Time) (*plan, error) {
	p := &plan{by: by, size: snap.Size(), epoch: snap.Revocations.Epoch, keys: map[ledger.Key]bool{}, rosters: snap.rosters}
	stated, keys := make([]*ledger.Record, len(statements)), make([]ledger.Key, len(statements))
	for i, s := range statements {
		stated[i] = snap.Keys.newFact(by, s, at)
		keys[i] = slotOf(stated[i]).key
		p.keys[keys[i]] = true
	}
	var page *Snapshot // a page at a time, so that what is fetched is still cached when it is read
	var order []*slotPlan
	var renewed []int64
	slots := map[slot]*slotPlan{}
	for i, r := range stated {
		if i%PageSize == 0 {
			page = snap.Expecting(keys[i:min(i+PageSize, len(keys))])
		}
		in := slots[slotOf(r)]
		if in == nil {
			var err error
			if in, err = page.readSlot(r); err != nil {
				return nil, err
			}
			slots[slotOf(r)], order, p.read = in, append(order, in), p.read+len(in.earlier)
		}
		statement := r.Detail.Digest
		if in.stated[statement] {
			continue
		}
		if in.stated[statement] = true; statements[i].Echoed || !statements[i].Value.Valid() || snap.Revocations.Revoked(r) {
			continue
		}
		fact, renew := snap.restate(in, r, by.Slack)
		if p.facts = append(p.facts, fact); renew {
			renewed = append(renewed, fact.Pos)
		}
	}
	if len(renewed) > 0 {
		p.add(snap.Keys.newRenewal(by, renewed))
	}
	for _, in := range order {
		p.add(in.changes(snap.Keys)...)
	}
	return p, nil
}

func (p *plan) add(change ...*ledger.Record) {
	if len(change) > 0 {
		p.changes, p.records = append(p.changes, change), p.records+len(change)
	}
}

// readSlot finds what stands in the slot of a fact that is not written yet.
func (snap *Snapshot) readSlot(r *ledger.Record) (*slotPlan, error) {
	all, err := snap.unreplaced(slotOf(r).key)
	in := &slotPlan{byStatement: map[ledger.Key][]term{}, stated: map[ledger.Key]bool{}}
	for _, t := range all {
		if d := &t.fact.Detail; slotOf(t.fact) == slotOf(r) && d.Domain == r.Detail.Domain {
			in.earlier, in.byStatement[d.Digest] = append(in.earlier, t), append(in.byStatement[d.Digest], t)
		}
	}
	return in, err
}

// restate returns the fact that is to hold a statement: an old one, which may need renewing, or else r.
func (snap *Snapshot) restate(in *slotPlan, r *ledger.Record, slack time.Duration) (fact *ledger.Record, renew bool) {
	same := slices.DeleteFunc(in.byStatement[r.Detail.Digest], func(old term) bool { return old.fact.Trust != r.Trust }) // a tool does not shorten the host's fact
	for _, old := range same {
		gain := time.Duration(r.Detail.Expires-old.until.Detail.Expires) * time.Microsecond
		renew := gain > slack && r.Trust == provenance.TrustedTool
		if old.fact.Detail.Source == r.Detail.Source && snap.live(old) && (renew || gain.Abs() <= slack) {
			return old.fact, renew
		}
	}
	in.added = append(in.added, r)
	for _, old := range same {
		in.overtaken = append(in.overtaken, old.fact)
	}
	return r, false
}

// changes returns the slot's records. If they take several commits, the slot is never
// seen empty, nor with many new values beside the ones that they replace.
func (in *slotPlan) changes(k *Keys) []*ledger.Record {
	first := min(len(in.added), 1)
	records := slices.Clone(in.added[:first])
	for _, old := range in.earlier {
		if !in.stated[old.fact.Detail.Digest] {
			records = append(records, k.newReplacement(old.fact))
		}
	}
	records = append(records, in.added[first:]...)
	for _, old := range in.overtaken {
		records = append(records, k.newReplacement(old))
	}
	return records
}

// overtaken reports whether anything that the plan rests on has changed.
func (p *plan) overtaken(snap *Snapshot) (bool, error) {
	for r, err := range snap.Backward(snap.Keys.AllFacts) {
		if err != nil || r.Pos < p.size {
			return p.epoch != snap.Revocations.Epoch, err
		}
		if r.Erased || p.keys[r.ValueKeys[0]] {
			return true, nil
		}
	}
	return p.epoch != snap.Revocations.Epoch, nil
}

// write appends up to most of the records that are left. It splits only a slot that has more than that.
func (p *plan) write(b *Batch, most int) {
	for room := most; len(p.changes) > 0 && (len(p.changes[0]) <= room || room == most); {
		part := p.changes[0][:min(len(p.changes[0]), room)]
		for _, r := range part {
			if r.Kind == ledger.Retire {
				b.Add(r)
			} else {
				b.Add(r, p.by.Causes...)
			}
		}
		if room, p.changes[0] = room-len(part), p.changes[0][len(part):]; len(p.changes[0]) == 0 {
			p.changes = p.changes[1:]
		}
	}
	p.size, p.rosters = b.Size(), nil
}

func (k *Keys) newFact(by FactSource, s gate.Statement, at time.Time) *ledger.Record {
	subject := strings.Join(strings.Fields(s.Subject), " ")
	name := prose.Parse("name:subject", subject).Key
	r := k.newRecord(ledger.Fact, by.Scope, ledger.Detail{
		Source: by.Channel.Source, Domain: by.domain(), Subject: subject, Kind: s.Value.Kind, Value: s.Value.Raw, Expires: microsOf(by.Expires),
		Digest: k.Statement(by.Scope, by.domain(), name, s.Value),
	})
	r.Trust, r.Time, r.Keys = by.Channel.Trust, at, append(r.Keys, k.AllFacts)
	if name != "" {
		r.ValueKeys = append(r.ValueKeys, k.Subject(by.Scope, name))
	}
	r.ValueKeys = append(r.ValueKeys, k.Fact(by.Scope, s.Value.Key))
	if implied := s.Value.Implied(); implied != "" {
		r.ValueKeys = append(r.ValueKeys, k.Fact(by.Scope, implied))
	}
	if short := prose.ShortSubject(subject); short.Valid() { // so that "Acme" finds "Acme Corp"
		r.ValueKeys = append(r.ValueKeys, k.Subject(by.Scope, short.Key))
	}
	if name != "" && s.Value.Kind != provenance.Amount {
		r.ValueKeys = append(r.ValueKeys, k.ofKind(r))
	}
	return r
}

// newReplacement ends a fact for good, even if what replaced it is later revoked.
func (k *Keys) newReplacement(old *ledger.Record) *ledger.Record {
	r := k.newRecord(ledger.Retire, old.Detail.Scope, ledger.Detail{})
	r.Targets, r.Keys, r.ValueKeys = []int64{old.Pos}, append(r.Keys, k.AllFacts), slices.Clone(old.ValueKeys)
	return r
}
