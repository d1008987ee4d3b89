package state

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/adapter/internal/check"
	"github.com/colorfast/colorfast/internal/ledger"
)

// PageSize is how many records or points are read at a time.
const PageSize = 512

// ID returns the name by which users know the record at pos.
func ID(pos int64) string { return "r" + strconv.FormatInt(pos, 10) }

// IDs is ID for several.
func IDs(positions []int64) []string {
	var ids []string
	for _, pos := range positions {
		ids = append(ids, ID(pos))
	}
	return ids
}

func position(id string) (int64, bool) {
	digits, ok := strings.CutPrefix(id, "r")
	pos, err := strconv.ParseUint(digits, 10, 63)
	return int64(pos), ok && err == nil
}

// Cursor reads the ID at which a page ended.
func Cursor(after string, otherwise int64) (int64, error) {
	if after == "" {
		return otherwise, nil
	}
	pos, ok := position(after)
	if !ok {
		return 0, check.Invalid("%.40q is not a record's ID, such as r12", after)
	}
	return pos, nil
}

// Positions returns where records are in the log.
func Positions(records []*ledger.Record) []int64 {
	positions := make([]int64, len(records))
	for i, r := range records {
		positions[i] = r.Pos
	}
	return positions
}

// SortedSet sorts positions in place and drops repeats.
func SortedSet(positions []int64) []int64 {
	slices.Sort(positions)
	return slices.Compact(positions)
}

// Find returns the record with a record's or a point's ID.
func (snap *Snapshot) Find(id string) (*ledger.Record, error) {
	if pos, ok := position(id); ok && pos < snap.Size() {
		return snap.Get(pos)
	}
	s, err := snap.Point(id)
	if err == nil && s.Record == nil {
		err = check.NotFound("memory or record", id)
	}
	return s.Record, err
}

// FindKind is find for a record of one kind that is not erased.
func (snap *Snapshot) FindKind(kind ledger.Kind, what, id string) (*ledger.Record, error) {
	r, err := snap.Find(id)
	if err == nil && (r.Kind != kind || r.Erased) {
		return nil, check.NotFound(what, id)
	}
	return r, err
}

// First returns the oldest wanted record under a key, or nil.
func (snap *Snapshot) First(key ledger.Key, wanted func(*ledger.Record) bool) (*ledger.Record, error) {
	for r, err := range snap.Under(key) {
		if err != nil || wanted(r) {
			return r, err
		}
	}
	return nil, nil
}

// Pages groups the wanted records.
func Pages(records iter.Seq2[*ledger.Record, error], wanted func(*ledger.Record) bool) iter.Seq2[[]*ledger.Record, error] {
	return func(yield func([]*ledger.Record, error) bool) {
		var page []*ledger.Record
		for r, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			if wanted(r) {
				page = append(page, r)
			}
			if len(page) == PageSize {
				if !yield(page, nil) {
					return
				}
				page = nil
			}
		}
		if len(page) > 0 {
			yield(page, nil)
		}
	}
}
