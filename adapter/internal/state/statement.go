package state

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/ledger"
)

// A FactSource is a trusted source of facts.
type FactSource struct {
	Scope   string
	Channel api.Channel
	Expires time.Time
	Slack   time.Duration // a fact that expires within this of Expires is left as it is
	Causes  []*ledger.Record
}

func (by FactSource) domain() string { return strings.ToLower(strings.TrimSpace(by.Channel.Domain)) }

// State records statements, and returns the live facts that hold them. One with no valid value ends its slot's facts.
func (b *Batch) State(by FactSource, statements []gate.Statement) ([]*ledger.Record, error) {
	p, err := b.plan(by, statements, b.Time)
	if err != nil {
		return nil, err
	}
	p.write(b, p.records)
	return p.facts, nil
}

const (
	// maxPart is how many records a commit takes of a long list, so that other users wait little.
	maxPart = 400
	// maxOvertaken is how often a long list's plan is made again before it is made under the lock.
	maxOvertaken = 4
)

// State is Batch.State for a list of any length. It works out the changes before taking the lock,
// and makes them through as many calls of update as they need, and at least one.
func (l *Ledger) State(ctx context.Context, by FactSource, statements []gate.Statement, update func(func(*Batch) error) error) ([]*ledger.Record, error) {
	var p *plan
	var at time.Time
	for overtaken := 0; ; time.Sleep(Breather) {
		if p == nil {
			snap, err := l.Snapshot(ctx)
			if err != nil {
				return nil, err
			}
			if snap.rosters = map[ledger.Key]*ledger.Record{}; at.IsZero() {
				at = snap.Time
			}
			if p, err = snap.plan(by, statements, at); err != nil {
				return nil, err
			}
		}
		err := update(func(b *Batch) error {
			if slices.ContainsFunc(by.Causes, b.Revocations.Revoked) {
				p = new(plan)
				return nil
			}
			stale, err := p.overtaken(b.Snapshot)
			if err != nil {
				return err
			}
			most := maxPart
			if stale {
				if overtaken++; p.read+len(statements) > maxPart && overtaken <= maxOvertaken {
					p = nil
					return nil
				}
				if p, err = b.plan(by, statements, at); err != nil {
					return err
				}
				most = p.records
			}
			maps.Copy(b.rosters, p.rosters)
			p.write(b, most)
			return nil
		})
		if err != nil {
			return nil, err
		}
		if p != nil && len(p.changes) == 0 {
			return p.facts, nil
		}
	}
}
