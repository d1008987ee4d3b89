package store

import (
	"context"
	"slices"

	"github.com/jackc/puddle/v2"

	"github.com/colorfast/colorfast/internal/wait"
)

// Links is a list of lookup rows.
type Links struct {
	keys      [][]byte
	positions []int64
}

// Add adds a row. It keeps key.
func (l *Links) Add(key []byte, pos int64) {
	l.keys, l.positions = append(l.keys, key), append(l.positions, pos)
}

// A Change is a set of writes, made in the order of its fields.
type Change struct {
	Rows   []Row
	Link   Links
	Erase  []int64 // rows whose private part becomes NULL
	Unlink Links
	Meta   map[string][]byte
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

// Create begins a transaction that makes the tables. It returns nil if there are some already.
func (db *DB) Create(ctx context.Context) (*Txn, error) {
	t, err := db.begin(ctx, db.patient...)
	if err != nil {
		return nil, err
	}
	n, err := db.on(t.res.Value()).Tables(ctx)
	for i := 0; err == nil && n == 0 && i < len(db.schema); i++ {
		err = t.res.Value().Run(ctx, db.schema[i])
	}
	if err != nil || n > 0 {
		t.End()
		return nil, err
	}
	return t, nil
}

func (db *DB) begin(ctx context.Context, then ...Stmt) (*Txn, error) {
	res, err := start(ctx, db.writer, func() bool { return true }, slices.Concat(db.lock, then)...)
	if err != nil {
		return nil, err
	}
	return &Txn{db, res, true}, nil
}

func (d *dialect) statements(c *Change) []Stmt {
	stmts := make([]Stmt, 0, 4)
	if n := len(c.Rows); n > 0 {
		pos, blobs := make([]int64, n), make([][]byte, 4*n)
		body, private, hashes, mac := blobs[:n], blobs[n:2*n], blobs[2*n:3*n], blobs[3*n:]
		for i, r := range c.Rows {
			pos[i], body[i], private[i], hashes[i], mac[i] = r.Pos, r.Body, r.Private, r.Hashes, r.MAC
		}
		stmts = append(stmts, Stmt{SQL: d.insertRows, args: []any{pos, body, private, hashes, mac}, bulk: true})
	}
	if len(c.Link.keys) > 0 {
		stmts = append(stmts, Stmt{SQL: d.insertLink, args: []any{c.Link.keys, c.Link.positions}, bulk: true})
	}
	if len(c.Erase) > 0 {
		stmts = append(stmts, Stmt{SQL: `UPDATE log SET private = NULL WHERE pos ` + d.inPositions, args: []any{c.Erase}})
	}
	if len(c.Unlink.keys) > 0 {
		stmts = append(stmts, Stmt{SQL: d.deleteLink, args: []any{c.Unlink.keys, c.Unlink.positions}, bulk: true})
	}
	for name, value := range c.Meta {
		const put = `INSERT INTO meta VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`
		stmts = append(stmts, Stmt{SQL: put, args: []any{name, value}})
	}
	return stmts
}

// Write makes a change that a later Commit will keep.
func (t *Txn) Write(ctx context.Context, c *Change) error {
	return t.res.Value().Run(ctx, t.db.statements(c)...)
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
