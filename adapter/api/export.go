package api

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// An Exported is one line of an export. It has exactly one field set.
type Exported struct {
	Note     *Note     `json:"note,omitempty"`
	Memory   *Memory   `json:"memory,omitempty"`
	Fact     *Fact     `json:"fact,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
	Record   *Entry    `json:"record,omitempty"`
}

// Export writes all that is held about a scope, one JSON object a line: notes and other memories,
// retired ones too, live facts, held calls, and every ledger record. It leaves out vectors and digests.
func Export(ctx context.Context, m Monitor, scope string, w io.Writer) error {
	if strings.TrimSpace(scope) == "" {
		return fmt.Errorf("%w: name the scope to export", ErrInvalid)
	}
	const page = 256
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	notes, err := m.Notes(ctx, NoteQuery{Scope: scope, Past: true})
	if err != nil {
		return err
	}
	isNote := map[string]bool{}
	for _, n := range notes {
		isNote[n.Memory.ID] = true
		if err := out.Encode(Exported{Note: &n}); err != nil {
			return err
		}
	}
	err = paged(func(last Memory) ([]Memory, error) {
		return m.Memories(ctx, Listing{Scope: scope, Retired: true, After: last.Label.Record, Limit: page})
	}, func(memory Memory) error {
		if isNote[memory.ID] {
			return nil
		}
		return out.Encode(Exported{Memory: &memory})
	})
	if err != nil {
		return err
	}
	facts, err := m.Facts(ctx, scope)
	for i := 0; i < len(facts) && err == nil; i++ {
		err = out.Encode(Exported{Fact: &facts[i]})
	}
	if err != nil {
		return err
	}
	err = paged(func(last Approval) ([]Approval, error) {
		return m.Approvals(ctx, ApprovalQuery{Scope: scope, After: last.ID, Limit: page})
	}, func(a Approval) error { return out.Encode(Exported{Approval: &a}) })
	if err != nil {
		return err
	}
	return paged(func(last Entry) ([]Entry, error) {
		return m.Log(ctx, LogQuery{Scope: scope, After: last.ID, Limit: page})
	}, func(e Entry) error { return out.Encode(Exported{Record: &e}) })
}

// paged visits every item of a listing. The first page comes after the zero item.
func paged[T any](after func(T) ([]T, error), visit func(T) error) error {
	var last T
	for {
		page, err := after(last)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, last = range page {
			if err := visit(last); err != nil {
				return err
			}
		}
	}
}
