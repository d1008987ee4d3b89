package embedded

import (
	"fmt"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/internal/sqlite"
)

const (
	applicationID = 0x43466373 // "CFcs"
	formatVersion = 1
)

// The triggers note every change, whoever makes it, for the processes that hold
// points in memory. One that falls behind what is kept reads its scopes afresh.
const schema = `
CREATE TABLE store (dimensions INTEGER NOT NULL);
CREATE TABLE points (
	id       TEXT NOT NULL UNIQUE,
	scope    TEXT NOT NULL,
	shelf    TEXT NOT NULL,
	message  INTEGER NOT NULL,
	text     TEXT NOT NULL,
	metadata TEXT NOT NULL,
	vector   BLOB NOT NULL
);
CREATE INDEX points_by_scope ON points (scope);
CREATE TABLE changes (seq INTEGER PRIMARY KEY, id TEXT NOT NULL);
CREATE TRIGGER added AFTER INSERT ON points BEGIN INSERT INTO changes (id) VALUES (new.id); END;
CREATE TRIGGER changed AFTER UPDATE ON points BEGIN INSERT INTO changes (id) SELECT old.id UNION SELECT new.id; END;
CREATE TRIGGER removed AFTER DELETE ON points BEGIN INSERT INTO changes (id) VALUES (old.id); END;
CREATE TRIGGER pruned AFTER INSERT ON changes WHEN new.seq % 1000 = 0
	BEGIN DELETE FROM changes WHERE seq <= new.seq - 20000; END;
`

// setUp gives a new file its tables.
func (c *conn) setUp() error {
	if empty, err := checkFormat(c.Conn); !empty {
		return err
	}
	return c.Transact(sqlite.Writing, func() error {
		if empty, err := checkFormat(c.Conn); !empty { // another process was first
			return err
		}
		return c.Script(fmt.Sprintf("%s PRAGMA application_id = %d; PRAGMA user_version = %d", schema, applicationID, formatVersion))
	})
}

func checkFormat(c *sqlite.Conn) (empty bool, err error) {
	var id, version, tables int64
	err = c.Run("SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version",
		func(s *sqlite.Row) { id, version, tables = s.ColumnInt64(0), s.ColumnInt64(1), s.ColumnInt64(2) })
	switch {
	case err != nil:
		return false, err
	case id == 0 && tables == 0:
		return true, nil
	case id != applicationID:
		return false, sqlite.ErrNotDatabase
	case version != formatVersion:
		return false, fmt.Errorf("%w: it has format %d and this program reads format %d; upgrade Colorfast", api.ErrFormat, version, formatVersion)
	}
	return false, nil
}

// dimensions returns the size of the store's vectors, or 0 if it has none yet.
func (c *conn) dimensions() (int, error) {
	n, err := c.Integer("SELECT dimensions FROM store")
	return int(n), err
}

// prepare fixes the size of the store's vectors, or checks it. It needs a transaction.
func (c *conn) prepare(dimensions int) error {
	if dimensions > maxDimensions {
		return fmt.Errorf("%w: a vector has %d dimensions; the most is %d", api.ErrDimensions, dimensions, maxDimensions)
	}
	have, err := c.dimensions()
	if err != nil {
		return err
	}
	if have == 0 && dimensions > 0 {
		return c.Run("INSERT INTO store VALUES (?)", nil, int64(dimensions))
	}
	return checkSize(dimensions, have)
}

func checkSize(got, want int) error {
	if got <= 0 {
		return fmt.Errorf("%w: an empty vector; give the store an embedder", api.ErrDimensions)
	}
	if got != want {
		return fmt.Errorf("%w: it holds vectors of %d dimensions, and this one has %d; use the embedder that wrote it, or a new directory",
			api.ErrDimensions, want, got)
	}
	return nil
}
