package store

import (
	"context"
	"slices"

	"github.com/jackc/puddle/v2"

	"github.com/colorfast/colorfast/internal/wait"
)

// Pages is a list of lookup rows.
type Pages struct {
	ids   []int64
	bytes [][]byte
}

// Add adds a row. It keeps page.
func (p *Pages) Add(id int64, page []byte) { p.ids, p.bytes = append(p.ids, id), append(p.bytes, page) }

// A Setting is a row of the meta table.
type Setting struct {
	Name  string
	Value []byte
}

// A Change is a set of writes, made in the order of its fields.
type Change struct {
	Rows      []Row
	Rewrite   []Row // each replaces the row at its position
	Pages     Pages // each replaces any that has its ID
	DropPages []int64
	Meta      []Setting

	// If Mark is set, the mark of the log's end moves from its row at size From, if any, to that at size To.
	Mark     []byte
	From, To int64
}

// A Txn is a transaction that excludes every other writer, in any process.
// Whoever begins one calls End.
type Txn struct {
	db  *DB
	res *puddle.Resource[Conn]
	// open is set while the transaction can still be rolled back.
	open bool
}

// Begin waits for the lock, and returns the end of the log as it then stands.
func (db *DB) Begin(ctx context.Context) (t *Txn, tip Tip, err error) {
	t, err = db.begin(ctx, tipInto(&tip))
	return t, tip, err
}

// BeginLong waits for the lock, and keeps it however long the transaction stands idle.
func (db *DB) BeginLong(ctx context.Context) (*Txn, error) { return db.begin(ctx, db.patient...) }

// Create begins a transaction that makes the tables. It returns nil if there are some already.
func (db *DB) Create(ctx context.Context) (*Txn, error) {
	t, err := db.BeginLong(ctx)
	if err != nil {
		return nil, err
	}
	n, err := db.on(t.res.Value()).Tables(ctx)
	if err == nil && n == 0 {
		err = t.define(ctx, slices.Concat(db.logSchema, db.lookupSchema))
	}
	if err != nil || n > 0 {
		t.End()
		return nil, err
	}
	return t, nil
}

// ReplaceFormat1Lookup gives a ledger in format 1 the empty tables of format 2.
func (t *Txn) ReplaceFormat1Lookup(ctx context.Context) error {
	return t.define(ctx, slices.Concat([]string{`DROP TABLE lookup`}, t.db.lookupSchema))
}

// define sends statements one at a time, since each may need the table that the last one made.
func (t *Txn) define(ctx context.Context, schema []string) (err error) {
	for i := 0; err == nil && i < len(schema); i++ {
		err = t.res.Value().Run(ctx, Stmt{SQL: schema[i]})
	}
	return err
}

func (db *DB) begin(ctx context.Context, then ...Stmt) (*Txn, error) {
	res, err := db.start(ctx, db.writer, func() bool { return true }, slices.Concat(db.lock, then)...)
	if err != nil {
		return nil, err
	}
	return &Txn{db, res, true}, nil
}

func (d *dialect) insert(rows []Row) Stmt {
	n := len(rows)
	pos, blobs := make([]int64, n), make([][]byte, 4*n)
	body, private, hashes, mac := blobs[:n], blobs[n:2*n], blobs[2*n:3*n], blobs[3*n:]
	for i, r := range rows {
		pos[i], body[i], private[i], hashes[i], mac[i] = r.Pos, r.Body, r.Private, r.Hashes, r.MAC
	}
	return Stmt{SQL: d.insertRows, args: []any{pos, body, private, hashes, mac}, bulk: true}
}

func (d *dialect) statements(c *Change) []Stmt {
	stmts := make([]Stmt, 0, 4)
	if len(c.Rows) > 0 {
		stmts = append(stmts, d.insert(c.Rows))
	}
	// An update would leave SQLite's pages part empty, where this frees whole ones.
	if len(c.Rewrite) > 0 {
		insert := d.insert(c.Rewrite)
		stmts = append(stmts, Stmt{SQL: `DELETE FROM log WHERE pos ` + d.inPositions, args: insert.args[:1]}, insert)
	}
	if len(c.Pages.ids) > 0 {
		stmts = append(stmts, Stmt{SQL: d.putPages, args: []any{c.Pages.ids, c.Pages.bytes}, bulk: true})
	}
	if len(c.DropPages) > 0 {
		stmts = append(stmts, Stmt{SQL: `DELETE FROM lookup WHERE pos ` + d.inPositions, args: []any{c.DropPages}})
	}
	for _, s := range c.Meta {
		const put = `INSERT INTO meta VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`
		stmts = append(stmts, Stmt{SQL: put, args: []any{s.Name, s.Value}})
	}
	// The mark is keyed by position, or PostgreSQL would walk its old versions while any transaction is long.
	if c.Mark != nil && c.From == 0 {
		stmts = append(stmts, Stmt{SQL: `INSERT INTO tip VALUES ($1, $2)`, args: []any{c.To - 1, c.Mark}})
	} else if c.Mark != nil {
		stmts = append(stmts, Stmt{SQL: `UPDATE tip SET pos = $1, mark = $2 WHERE pos = $3`, args: []any{c.To - 1, c.Mark, c.From - 1}})
	}
	return stmts
}

// Write makes a change that a later Commit will keep.
func (t *Txn) Write(ctx context.Context, c *Change) error {
	if stmts := t.db.statements(c); len(stmts) > 0 {
		return t.res.Value().Run(ctx, stmts...)
	}
	return nil
}

// Commit makes a last change, and returns nil once the transaction is durable.
// After an error either all of it was stored or none, and the caller cannot tell which.
func (t *Txn) Commit(ctx context.Context, c *Change) error {
	if err := t.res.Value().Run(ctx, append(t.db.statements(c), Stmt{SQL: `COMMIT`})...); err != nil {
		return err
	}
	t.open = false
	return nil
}

// End gives up the lock, and with it whatever was not committed.
func (t *Txn) End() {
	if t.open {
		ctx, cancel := context.WithTimeout(context.Background(), wait.Patience)
		defer cancel()
		if t.res.Value().Run(ctx, Stmt{SQL: `ROLLBACK`}) != nil {
			t.res.Destroy()
			return
		}
	}
	t.res.Release()
}
