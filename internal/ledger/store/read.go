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
	Mark []byte // what the tip table has for that row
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

const fromLog = `SELECT pos, body, private, hashes, mac FROM log `

func rowOf(c columns) Row { return Row{c.int(0), c.blob(1), c.blob(2), c.blob(3), c.blob(4)} }

func (r Reader) rows(ctx context.Context, each func(Row) bool, sql string, args ...any) error {
	return r.query(ctx, Stmt{SQL: sql, args: args, each: func(c columns) bool { return each(rowOf(c)) }})
}

func tipInto(tip *Tip) Stmt {
	const q = `SELECT pos, mac, (SELECT mark FROM tip WHERE tip.pos = log.pos) FROM log ORDER BY pos DESC LIMIT 1`
	return Stmt{SQL: q, each: func(c columns) bool {
		*tip = Tip{min(c.int(0), math.MaxInt64-1) + 1, bytes.Clone(c.blob(1)), bytes.Clone(c.blob(2))}
		return true
	}}
}

// Tip reads the end of the log.
func (r Reader) Tip(ctx context.Context) (tip Tip, err error) {
	err = r.query(ctx, tipInto(&tip))
	return tip, err
}

// Tip is the Reader's. In SQLite a commit empties every other connection's cache, so it asks the writer's if that is idle.
func (db *DB) Tip(ctx context.Context) (tip Tip, err error) {
	if !db.IsFile || db.writer.Stat().IdleResources() == 0 {
		return db.Reader.Tip(ctx)
	}
	res, err := db.writer.TryAcquire(ctx)
	if err != nil {
		return db.Reader.Tip(ctx)
	}
	defer res.Release()
	err = res.Value().Run(ctx, tipInto(&tip))
	return tip, err
}

func (r Reader) integer(ctx context.Context, sql string, otherwise int64) (int64, error) {
	err := r.query(ctx, Stmt{SQL: sql, each: func(c columns) bool { otherwise = c.int(0); return true }})
	return otherwise, err
}

// Size reads the position after the last row.
func (r Reader) Size(ctx context.Context) (int64, error) {
	last, err := r.integer(ctx, `SELECT pos FROM log ORDER BY pos DESC LIMIT 1`, -1)
	return max(min(last, math.MaxInt64-1)+1, 0), err
}

// Tables counts the tables that stand where a ledger's would be made.
func (r Reader) Tables(ctx context.Context) (int64, error) { return r.integer(ctx, r.countTables, 0) }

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

// At reads the rows at some positions, which ascend or descend, in that order.
func (r Reader) At(ctx context.Context, positions []int64, each func(Row) bool) error {
	q := fromLog + `WHERE pos ` + r.inPositions + ` ORDER BY pos`
	if len(positions) > 1 && positions[0] > positions[1] {
		q += ` DESC`
	}
	return r.rows(ctx, each, q, positions)
}

// Pages reads the lookup rows that have some IDs.
func (r Reader) Pages(ctx context.Context, ids []int64, each func(id int64, page []byte)) error {
	return r.query(ctx, Stmt{SQL: `SELECT pos, page FROM lookup WHERE pos ` + r.inPositions, args: []any{ids}, each: func(c columns) bool {
		each(c.int(0), c.blob(1))
		return true
	}})
}

// CountPages counts the lookup rows.
func (r Reader) CountPages(ctx context.Context) (int64, error) {
	return r.integer(ctx, `SELECT count(*) FROM lookup`, 0)
}

// Format1Lookup reads every lookup row of a ledger in format 1, in any order.
func (r Reader) Format1Lookup(ctx context.Context, each func(key []byte, pos int64)) error {
	return r.query(ctx, Stmt{SQL: `SELECT key, pos FROM lookup`, each: func(c columns) bool {
		each(c.blob(0), c.int(1))
		return true
	}})
}
