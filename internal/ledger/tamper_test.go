package ledger

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

const sampleSize = 7

// writeSample writes a small ledger in which record n is under key n, and r4 has erased r1.
func writeSample(t *testing.T, cfg Config) {
	l := open(t, cfg)
	for n := range sampleSize {
		r := erasable(fmt.Sprint("value ", n), key(100+n))
		if n == 4 {
			r = erasure(1)
		}
		r.Keys = []Key{key(n)}
		add(t, l, r)
	}
	check(t, l.Close())
}

// A bench is a sample ledger to damage. It is put right after each trial.
type bench struct {
	tables
	cfg Config
	l   *Ledger
}

var tableNames = []string{"log", "lookup", "meta", "tip"}

func newBench(t *testing.T, at site) bench {
	cfg := at(t)
	writeSample(t, cfg)
	b := bench{openTables(t, cfg), cfg, open(t, cfg)}
	b.keep(t, "saved")
	return b
}

// keep copies the tables to others with a prefix.
func (b bench) keep(t *testing.T, prefix string) {
	for _, name := range tableNames {
		b.do(t, fmt.Sprintf(`DROP TABLE IF EXISTS %s_%s; CREATE TABLE %[1]s_%[2]s AS SELECT * FROM %[2]s`, prefix, name))
	}
}

// fresh returns the ledger as a process has it that has read nothing yet.
func (b bench) fresh() *Ledger { return newLedger(b.l.db, b.l.keyring) }

func (b bench) restore(t *testing.T) {
	for _, name := range tableNames {
		b.do(t, fmt.Sprintf(`DELETE FROM %s; INSERT INTO %[1]s SELECT * FROM saved_%[1]s`, name))
	}
}

func (b bench) blob(t *testing.T, query string, args ...any) []byte {
	var value sql.Null[[]byte]
	if check(t, b.QueryRow(query, args...).Scan(&value)); !value.Valid {
		return nil
	}
	return append([]byte{}, value.V...) // SQLite's driver scans an empty blob as nil
}

// caught checks that Verify's first problem is about pos, and that reading under each of keys fails.
func (b bench) caught(t *testing.T, what string, pos int, keys ...Key) {
	t.Helper()
	defer b.restore(t)
	problems := verify(t, b.l, "").Problems
	if len(problems) == 0 || !strings.HasPrefix(problems[0], fmt.Sprintf("r%d ", pos)) {
		t.Errorf("%s r%d: verify reports %q", what, pos, problems)
	}
	for _, k := range keys {
		for i, read := range []func(*View) error{
			func(v *View) error { _, err := collect(v.Under(k), -1); return err },
			func(v *View) error { _, err := collect(v.Backward(k), -1); return err },
			func(v *View) error { return v.Prefetch([]Key{k}) },
			func(v *View) error { _, err := v.Get(int64(pos)); return err },
			func(v *View) error { _, err := collect(v.Scan(0, false), -1); return err },
		} {
			v, err := b.fresh().View(t.Context())
			if err == nil {
				err = read(v)
			}
			if !errors.Is(err, ErrTampered) {
				t.Errorf("%s r%d: read %d gives %v", what, pos, i, err)
			}
		}
	}
}

// variants returns wrong values for a column.
func variants(value []byte) [][]byte {
	wrong := [][]byte{append(slices.Clone(value), 0), {}}
	if value != nil && len(value) == 0 {
		return wrong[:1]
	}
	for _, i := range []int{0, len(value) / 2, len(value) - 1} {
		if len(value) > 0 {
			wrong = append(wrong, slices.Clone(value))
			wrong[len(wrong)-1][i] ^= 1
		}
	}
	if len(value) > 1 {
		wrong = append(wrong, value[:len(value)-1])
	}
	return wrong
}

func TestDamagedLog(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		b := newBench(t, at)
		wantWhole(t, b.l, "")
		foreignCfg := onSQLite(t)
		foreignCfg.Key = b.cfg.Key
		writeSample(t, foreignCfg)
		foreign := bench{tables: openTables(t, foreignCfg)}
		for pos := range sampleSize {
			var theirs []any
			for _, column := range []string{"body", "private", "hashes", "mac"} {
				read := `SELECT ` + column + ` FROM log WHERE pos = $1`
				for _, wrong := range variants(b.blob(t, read, pos)) {
					b.do(t, `UPDATE log SET `+column+` = $1 WHERE pos = $2`, wrong, pos)
					b.caught(t, "altered "+column+" of", pos, key(pos))
				}
				theirs = append(theirs, foreign.blob(t, read, pos))
			}
			b.do(t, `UPDATE log SET body = $1, private = $2, hashes = $3, mac = $4 WHERE pos = $5`, append(theirs, pos)...)
			b.caught(t, "another ledger's", pos, key(pos))
			b.do(t, `DELETE FROM log WHERE pos = $1`, pos)
			b.caught(t, "deleted", pos, key(pos))
			for _, to := range []int64{sampleSize, 1 << 40, math.MaxInt64} {
				b.do(t, `UPDATE log SET pos = $1 WHERE pos = $2`, to, pos)
				b.caught(t, "moved", pos, key(pos))
			}
			if pos != 1 {
				b.do(t, `UPDATE log SET private = NULL WHERE pos = $1`, pos)
				b.caught(t, "blanked", pos, key(pos))
				private := b.blob(t, `SELECT private FROM log WHERE pos = $1`, pos)
				row := b.l.blanked(store.Row{Body: b.blob(t, `SELECT body FROM log WHERE pos = $1`, pos), Private: private})
				b.do(t, `UPDATE log SET body = $1, private = NULL WHERE pos = $2`, row.Body, pos)
				b.caught(t, "blanked as an erasure would", pos, key(pos))
			}
			for other := pos + 1; other < sampleSize; other++ {
				for _, move := range [][2]int{{-1, pos}, {pos, other}, {other, -1}} {
					b.do(t, `UPDATE log SET pos = $1 WHERE pos = $2`, move[0], move[1])
				}
				b.caught(t, "swapped", pos, key(pos))
			}
		}
		b.do(t, `INSERT INTO log SELECT -1, body, private, hashes, mac FROM log WHERE pos = 0`)
		b.caught(t, "added", -1)
		wantWhole(t, b.l, "")
	})
}

func TestDamagedLookup(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		b := newBench(t, at)
		for _, wrong := range variants(b.blob(t, `SELECT page FROM lookup`)) {
			b.do(t, `UPDATE lookup SET page = $1`, wrong)
			_, err := collect(view(t, b.fresh()).Under(key(99)), -1)
			if wantErr(t, err, ErrTampered); !slices.Equal(verify(t, b.l, "").Problems, []string{"lookup row 1 is missing or altered"}) {
				t.Errorf("verify reports %q", verify(t, b.l, "").Problems)
			}
		}
		b.restore(t)
		b.do(t, `INSERT INTO lookup SELECT 2, page FROM lookup`)
		if len(verify(t, b.l, "").Problems) != 1 {
			t.Error("a row too many verifies")
		}
	})
}

func TestDamagedMeta(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		b := newBench(t, at)
		foreignCfg := onSQLite(t)
		foreignCfg.Key = b.cfg.Key
		writeSample(t, foreignCfg)
		foreign := bench{tables: openTables(t, foreignCfg)}
		refused := func(what string) {
			defer b.restore(t)
			if len(verify(t, b.l, "").Problems) == 0 {
				t.Errorf("%s: verify passes", what)
			}
			l, err := Open(t.Context(), b.cfg)
			if err == nil {
				defer l.Close()
				_, err = l.View(t.Context())
			}
			if !errors.Is(err, ErrTampered) && !errors.Is(err, ErrKey) && !errors.Is(err, ErrFormat) {
				t.Errorf("%s: opening gives %v", what, err)
			}
		}
		for _, name := range []string{metaFormat, metaSeal, metaCheckpoint} {
			const read = `SELECT value FROM meta WHERE name = $1`
			wrongs := variants(b.blob(t, read, name))
			if name != metaFormat {
				wrongs = append(wrongs, foreign.blob(t, read, name))
			}
			for _, wrong := range wrongs {
				b.do(t, `UPDATE meta SET value = $1 WHERE name = $2`, wrong, name)
				refused("altered " + name)
			}
			b.do(t, `UPDATE meta SET name = 'other' WHERE name = $1`, name)
			refused("renamed " + name)
		}
		b.do(t, `DELETE FROM meta`)
		refused("emptied")
	})
}

func TestErasedDetailPutBack(t *testing.T) {
	b := newBench(t, onSQLite)
	add(t, b.l, erasure(2))
	b.do(t, `DELETE FROM log WHERE pos = 2; INSERT INTO log SELECT * FROM saved_log WHERE pos = 2`)
	b.caught(t, "restored detail of", 2, key(2))
}

func TestRollback(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		b := newBench(t, at)
		addMany(t, b.l, 2)
		earlier := checkpoint(t, b.l)
		b.do(t, `CREATE TABLE lost AS SELECT * FROM log WHERE pos = 7`)
		b.restore(t)
		fresh := open(t, b.cfg)
		// Shorter than was seen, then as long, then longer, then far longer.
		for _, grow := range []int{0, 2, 1, maxFollow} {
			addMany(t, fresh, grow)
			wantWhole(t, fresh, "")
			if problems := verify(t, fresh, earlier.Note).Problems; len(problems) != 1 || !strings.Contains(problems[0], "earlier checkpoint") {
				t.Errorf("verify reports %q", problems)
			}
			_, err := b.l.View(t.Context())
			wantErr(t, err, ErrTampered)
			wantErr(t, b.l.Update(t.Context(), appending(fact("no"))), ErrTampered)
		}
		// A row that is authentic, but of the history that was lost.
		b.do(t, `DELETE FROM log WHERE pos = 7; INSERT INTO log SELECT * FROM lost`)
		if len(verify(t, fresh, "").Problems) == 0 {
			t.Error("a row of another history verifies")
		}
	})
}

// A process that never saw the lost records must not sign over the checkpoint that shows the cut.
func TestCutIsNotCoveredUp(t *testing.T) {
	b := newBench(t, onSQLite)
	view(t, b.l)
	addMany(t, open(t, b.cfg), maxTail) // stores a checkpoint without closing
	b.do(t, `DELETE FROM log WHERE pos >= 7; DELETE FROM tip; INSERT INTO tip SELECT * FROM saved_tip`)
	add(t, b.l, fact("after the cut"))
	wantErr(t, b.l.Close(), ErrTampered)
	l := open(t, b.cfg)
	_, err := l.View(t.Context())
	wantErr(t, err, ErrTampered)
	if problems := verify(t, l, "").Problems; len(problems) != 1 || !strings.Contains(problems[0], "stored checkpoint") {
		t.Errorf("verify reports %q", problems)
	}
}

func TestManyProblems(t *testing.T) {
	b := newBench(t, onSQLite)
	addMany(t, b.l, 3000, key(1))
	b.do(t, `UPDATE log SET body = mac WHERE pos >= 20`)
	problems := verify(t, b.l, "").Problems
	if len(problems) != maxProblems+1 || problems[0] != "r20 was altered" || problems[maxProblems] != "and 2888 more" {
		t.Errorf("verify reports %q", problems)
	}
}
