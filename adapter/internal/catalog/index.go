package catalog

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// An index has a row for each record, at the record's position.
type index struct {
	rows     []row
	links    []pos // each row's parents, and then a verdict's support
	contents []content
	names    []string // by name; the first is empty
	byName   map[string]name

	byScope   map[name][]pos // memories and facts
	scopes    map[ledger.Key]name
	bound     map[pos][]int64 // the revocations that bound a record when it was indexed
	retiredBy map[pos][]pos
	firstSeen map[sighting]pos // the earliest text that any verdict has given for a value
	holds     map[uint64][]pos // by turn
	epoch     state.Epoch      // for which the rows are marked revoked
	textBytes int
}

type (
	pos  = uint32
	name uint32
)

type row struct {
	time                                    int64  // Unix microseconds
	turn                                    uint64 // of a call that was held: a hash of its request's ID, or zero
	scope, source, domain, via, tool, cause name
	outcome                                 name
	links, support                          uint32 // where its parents and its support start
	content                                 uint32 // of a memory or a fact
	kind                                    ledger.Kind
	trust                                   provenance.Trust
	flags                                   flags
}

type flags uint8

const (
	erased flags = 1 << iota
	cleared
	revoked
	retired // see index.replaced
	note
	request // the run's record of a request, or its stored message
	reads   // a call that only reads

	gone = erased | cleared
)

func (r *row) is(f flags) bool { return r.flags&f != 0 }

// A content is what a memory or a fact says.
type content struct {
	text  string // folded for searching
	words signature
	point string // of a memory whose text is not loaded
	fact  *factValue
}

func newIndex() *index {
	return &index{
		names: []string{""}, byName: map[string]name{"": 0}, contents: []content{{}}, byScope: map[name][]pos{},
		scopes: map[ledger.Key]name{}, bound: map[pos][]int64{}, retiredBy: map[pos][]pos{}, firstSeen: map[sighting]pos{},
		holds: map[uint64][]pos{},
	}
}

func (x *index) name(s string) name {
	n, known := x.byName[s]
	if !known {
		s = strings.Clone(s) // it may be part of a record's larger buffer
		n, x.names = name(len(x.names)), append(x.names, s)
		x.byName[s] = n
	}
	return n
}

func (x *index) parents(p pos) []pos { return x.links[x.rows[p].links:x.rows[p].support] }

func (x *index) support(p pos) []pos {
	if int(p) == len(x.rows)-1 {
		return x.links[x.rows[p].support:]
	}
	return x.links[x.rows[p].support:x.rows[p+1].links]
}

func (x *index) link(positions []int64) uint32 {
	start := len(x.links)
	for _, p := range positions {
		x.links = append(x.links, pos(p))
	}
	return uint32(start)
}

// add indexes the next record.
func (x *index) add(snap *state.Snapshot, r *ledger.Record) {
	p, o := pos(r.Pos), state.OriginOf(r)
	w := row{time: r.Time.UnixMicro(), kind: r.Kind, trust: r.Trust, scope: x.name(o.Scope), source: x.name(o.Source), domain: x.name(o.Domain), via: x.name(o.Via)}
	w.links, w.support = x.link(r.Parents), uint32(len(x.links))
	if r.Kind == ledger.Verdict {
		x.link(r.Targets)
	}
	if bound := snap.Revocations.Binding(r); len(bound) > 0 {
		x.bound[p], w.flags = bound, revoked
	}
	switch o.Step {
	case provenance.StepRequest:
		w.flags |= request
	case provenance.StepNote:
		w.flags |= note
	}
	if r.Erased {
		w.flags |= erased
	} else {
		x.scopes[r.Scope] = w.scope
		x.describe(&w, r)
	}
	x.rows = append(x.rows, w)
	x.apply(r)
}

// describe fills in what is particular to a kind of record.
func (x *index) describe(w *row, r *ledger.Record) {
	switch r.Kind {
	case ledger.Memory:
		x.addContent(w, r, content{point: state.MemoryOf(r).PointID})
	case ledger.Fact:
		f := state.DescribeFact(r)
		c := content{text: fold(f.Subject + "\n" + f.Value), fact: newFactValue(f)}
		if c.fact.scope = r.Scope; !f.Expires.IsZero() {
			c.fact.expires = f.Expires.UnixMicro()
		}
		x.addContent(w, r, c)
	case ledger.Verdict:
		v := state.VerdictOf(r)
		w.tool, w.outcome = x.name(v.Tool), x.name(string(v.Outcome))
		if v.Outcome != gate.Allow {
			w.cause = x.name(cmp.Or(string(v.Cause), v.Reason)) // the first release kept no cause
		}
		if v.Outcome == gate.Ask && v.Request != "" {
			w.turn = maphash.String(seed, v.Request)
		}
		if v.Risk == provenance.Read {
			w.flags |= reads
		}
		x.addSightings(w.scope, v.Findings)
	case ledger.Hold, ledger.Approve, ledger.Decline, ledger.Use, ledger.Finish:
		of := &x.rows[r.Targets[0]] // the hold's verdict, or the step's hold
		w.tool, w.cause, w.turn = of.tool, of.cause, of.turn
		if r.Kind == ledger.Hold && w.turn != 0 {
			x.holds[w.turn] = append(x.holds[w.turn], pos(r.Pos))
		}
	case ledger.Renew:
		x.renew(r)
	case ledger.Revoke:
		w.scope = x.scopes[state.RevocationOf(r).ScopeDigest]
	}
}

func (x *index) addContent(w *row, r *ledger.Record, c content) {
	w.content, x.contents = uint32(len(x.contents)), append(x.contents, content{})
	x.setContent(w, c)
	x.byScope[w.scope] = append(x.byScope[w.scope], pos(r.Pos))
}

func (x *index) setContent(w *row, c content) {
	x.textBytes += len(c.text) - len(x.contents[w.content].text)
	x.contents[w.content] = c
}

// apply marks the records that a retirement or an erasure acts on.
func (x *index) apply(r *ledger.Record) {
	if r.Kind != ledger.Retire && r.Kind != ledger.Erase {
		return
	}
	for _, target := range r.Targets {
		w := &x.rows[target]
		switch {
		case r.Kind == ledger.Erase:
			w.flags |= erased
			x.setContent(w, content{})
		case w.kind == ledger.Memory && len(r.Parents) == 0:
			w.flags |= cleared
			x.setContent(w, content{})
		default:
			w.flags |= retired
			x.retiredBy[pos(target)] = append(x.retiredBy[pos(target)], pos(r.Pos))
		}
	}
}

// markRevoked goes over the rows again after a revocation or a lift.
func (x *index) markRevoked(in *state.Revocations) {
	if x.epoch == in.Epoch {
		return
	}
	for p := range x.rows {
		w := &x.rows[p]
		if w.flags &^= revoked; in.Binds(int64(p), x.bound[pos(p)]) {
			w.flags |= revoked
		}
	}
	x.epoch = in.Epoch
}

// replaced reports whether a fact has been ended, or a memory's replacement stands.
func (x *index) replaced(p pos) bool {
	return x.rows[p].is(retired) && slices.ContainsFunc(x.retiredBy[p], func(retire pos) bool {
		summary := x.parents(retire)
		return x.rows[p].kind == ledger.Fact || !x.rows[retire].is(revoked) && !x.rows[summary[0]].is(gone)
	})
}
