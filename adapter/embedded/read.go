package embedded

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/filter"
	"github.com/colorfast/colorfast/internal/sqlite"
)

const (
	selectContent = "SELECT id, scope, shelf, message, text, metadata FROM points "
	selectAll     = "SELECT id, scope, shelf, message, text, metadata, vector FROM points "
)

// A row is a point as the file holds it.
type row struct {
	place
	id, text, metadata string
}

// A place is all that a query asks of a point, apart from its filter.
type place struct {
	scope   string
	shelf   adapter.Shelf
	message bool
}

func readRow(s *sqlite.Row) row {
	return row{
		place: place{s.ColumnText(1), adapter.Shelf(s.ColumnText(2)), s.ColumnBool(3)},
		id:    s.ColumnText(0), text: s.ColumnText(4), metadata: s.ColumnText(5),
	}
}

func readVector(s *sqlite.Row) []float32 {
	data := s.ColumnRawBlob(6)
	v := make([]float32, len(data)/4)
	for i := range v {
		v[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return v
}

func (r *row) point() adapter.Point {
	p := adapter.Point{ID: r.id, Scope: r.scope, Shelf: r.shelf, Message: r.message, Text: r.text}
	if r.metadata != "" {
		p.Metadata = json.RawMessage(r.metadata)
	}
	return p
}

// shortRead is the most points that a write may have to wait for.
const shortRead = 64

// Get implements adapter.Backend.
func (b *Backend) Get(ctx context.Context, ids []string, withVectors bool) ([]adapter.Point, error) {
	query := selectContent + "WHERE id = ?"
	if withVectors {
		query = selectAll + "WHERE id = ?"
	}
	points := make([]adapter.Point, 0, len(ids))
	add := func(s *sqlite.Row) {
		r := readRow(s)
		p := r.point()
		if withVectors {
			p.Vector = readVector(s)
		}
		points = append(points, p)
	}
	asked := make(map[string]bool, len(ids))
	read := func(c *conn) error {
		for _, id := range ids {
			if asked[id] {
				continue
			}
			asked[id] = true
			if err := c.Run(query, add, id); err != nil {
				return err
			}
		}
		return nil
	}
	// A write empties every other connection's cache, so a short read is quicker on the writer's.
	first := b.reader
	if len(ids) <= shortRead {
		first = b.writer
	}
	err := first.useOr(ctx, b.reader, func(c *conn) error { return c.Transact(sqlite.Reading, func() error { return read(c) }) })
	if err != nil {
		return nil, b.explain(ctx, err)
	}
	return points, nil
}

// Scan implements adapter.Backend.
func (b *Backend) Scan(ctx context.Context, where json.RawMessage, cursor string, limit int) (points []adapter.Point, next string, err error) {
	if limit <= 0 {
		return nil, "", fmt.Errorf("%w: a page must hold at least one point", api.ErrInvalid)
	}
	f, err := filter.Parse(where)
	if err != nil {
		return nil, "", err
	}
	err = b.walk(ctx, f, cursor, func(r *row) bool {
		if len(points) == limit {
			next = r.id
			return false
		}
		points = append(points, r.point())
		return true
	})
	if err != nil {
		return nil, "", err
	}
	return points, next, nil
}

// Count implements adapter.Backend.
func (b *Backend) Count(ctx context.Context, where json.RawMessage) (n int64, err error) {
	f, err := filter.Parse(where)
	if err != nil {
		return 0, err
	}
	if f != nil {
		err = b.walk(ctx, f, "", func(*row) bool { n++; return true })
		return n, err
	}
	err = b.transact(ctx, b.reader, sqlite.Reading, func(c *conn) error {
		n, err = c.Integer("SELECT count(*) FROM points")
		return err
	})
	return n, err
}

// walk visits the matching rows in order of ID, starting at from, until visit
// returns false. It reads a few at a time, so that other calls get their turn.
func (b *Backend) walk(ctx context.Context, f *filter.Filter, from string, visit func(*row) bool) error {
	const step = 128
	var rows []row
	for {
		rows = rows[:0]
		err := b.transact(ctx, b.reader, sqlite.Reading, func(c *conn) error {
			return c.Run(selectContent+"WHERE id >= ? ORDER BY id LIMIT ?",
				func(s *sqlite.Row) { rows = append(rows, readRow(s)) }, from, int64(step+1))
		})
		if err != nil {
			return err
		}
		for i := range min(step, len(rows)) {
			if r := &rows[i]; f.Match(r.id, r.text, r.metadata) && !visit(r) {
				return nil
			}
		}
		if len(rows) <= step {
			return nil
		}
		from = rows[step].id
	}
}
