package store

import (
	"bytes"
	"context"
	"math"
)

// A Row is a row of the log. One given to a callback is valid only during the call.
type Row struct {
	Pos                        int64
	Body, Private, Hashes, MAC []byte
}

// Size is the number of bytes that the row holds.
func (r Row) Size() int { return len(r.Body) + len(r.Private) + len(r.Hashes) + len(r.MAC) }

// CloneInto copies the row's bytes to the end of *buf.
func (r Row) CloneInto(buf *[]byte) Row {
	for _, b := range [...]*[]byte{&r.Body, &r.Private, &r.Hashes, &r.MAC} {
		if n := len(*buf); len(*b) > 0 {
			*buf = append(*buf, *b...)
			*b = (*buf)[n:len(*buf):len(*buf)]
		}
	}
	return r
}

// A Tip identifies the end of the log.
type Tip struct {
	Size int64
	MAC  []byte // of the last row
}

// A Span asks for at most Limit rows with From <= Pos < To.
type Span struct {
	From, To int64
	Limit    int64
	Backward bool
}

func (s Span) pick(forward, backward string) string {
	if s.Backward {
		return backward
	}
	return forward
}

// A Reader queries the tables. Its callbacks return false to stop, and must not query.
type Reader struct {
	*dialect
	query func(context.Context, Stmt) error
}

func (d *dialect) on(c Conn) Reader {
	return Reader{d, func(ctx context.Context, s Stmt) error { return c.Run(ctx, s) }}
}

const (
	fromLog = `SELECT pos, body, private, hashes, mac FROM log `
	// A lookup row without its record yields a Row that has only Pos.
	fromLookup = `SELECT k.pos, body, private, hashes, mac, key FROM lookup k LEFT JOIN log ON log.pos = k.pos `
)

func rowOf(c columns) Row { return Row{c.int(0), c.blob(1), c.blob(2), c.blob(3), c.blob(4)} }

func (r Reader) rows(ctx context.Context, each func(Row) bool, sql string, args ...any) error {
	return r.query(ctx, Stmt{SQL: sql, args: args, each: func(c columns) bool { return each(rowOf(c)) }})
}

func tipInto(tip *Tip) Stmt {
	return Stmt{SQL: `SELECT pos, mac FROM log ORDER BY pos DESC LIMIT 1`, each: func(c columns) bool {
		*tip = Tip{min(c.int(0), math.MaxInt64-1) + 1, bytes.Clone(c.blob(1))}
		return true
	}}
}

// Tip reads the end of the log.
func (r Reader) Tip(ctx context.Context) (tip Tip, err error) {
	err = r.query(ctx, tipInto(&tip))
	return tip, err
}

// Tables counts the tables that stand where a ledger's would be made.
func (r Reader) Tables(ctx context.Context) (n int64, err error) {
	err = r.query(ctx, Stmt{SQL: r.countTables, each: func(c columns) bool { n = c.int(0); return true }})
	return n, err
}

// Meta reads the meta table.
func (r Reader) Meta(ctx context.Context) (map[string][]byte, error) {
	meta := map[string][]byte{}
	return meta, r.query(ctx, Stmt{SQL: `SELECT name, value FROM meta`, each: func(c columns) bool {
		meta[string(c.blob(0))] = bytes.Clone(c.blob(1))
		return true
	}})
}

// All reads every row of the log in order.
func (r Reader) All(ctx context.Context, each func(Row) bool) error {
	return r.rows(ctx, each, fromLog+`ORDER BY pos`)
}

// Range reads the rows in a span.
func (r Reader) Range(ctx context.Context, s Span, each func(Row) bool) error {
	const q = fromLog + `WHERE pos >= $1 AND pos < $2 ORDER BY pos `
	return r.rows(ctx, each, s.pick(q+`LIMIT $3`, q+`DESC LIMIT $3`), s.From, s.To, s.Limit)
}

// At reads the rows at the given positions, in order.
func (r Reader) At(ctx context.Context, positions []int64, each func(Row) bool) error {
	return r.rows(ctx, each, fromLog+`WHERE pos `+r.inPositions+` ORDER BY pos`, positions)
}

// Under reads the rows in a span that are listed under key.
func (r Reader) Under(ctx context.Context, key []byte, s Span, each func(Row) bool) error {
	const q = fromLookup + `WHERE key = $1 AND k.pos >= $2 AND k.pos < $3 ORDER BY k.pos `
	return r.rows(ctx, each, s.pick(q+`LIMIT $4`, q+`DESC LIMIT $4`), key, s.From, s.To, s.Limit)
}

// UnderAny reads at most limit rows before position to that are listed under any of keys,
// in order of key and then position.
func (r Reader) UnderAny(ctx context.Context, keys [][]byte, to, limit int64, each func(key []byte, row Row) bool) error {
	return r.query(ctx, Stmt{
		SQL:  fromLookup + `WHERE key ` + r.inKeys + ` AND k.pos < $2 ORDER BY key, k.pos LIMIT $3`,
		args: []any{keys, to, limit},
		each: func(c columns) bool { return each(c.blob(5), rowOf(c)) },
	})
}

// Links reads every lookup row, in any order.
func (r Reader) Links(ctx context.Context, each func(key []byte, pos int64)) error {
	return r.query(ctx, Stmt{SQL: `SELECT key, pos FROM lookup`, each: func(c columns) bool {
		each(c.blob(0), c.int(1))
		return true
	}})
}
