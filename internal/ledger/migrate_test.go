package ledger

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/internal/ledger/store"
	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

const fixtureKey = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"

func readFixture(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	check(t, err)
	return string(data)
}

// loadFixture puts a dump from SQLite into a new database of either kind.
func loadFixture(t *testing.T, at site, format string) (Config, tables) {
	cfg, dump := at(t), readFixture(t, format+"/ledger.sql")
	if !store.IsFile(cfg.URL) {
		dump = regexp.MustCompile(`X'(\w*)'`).ReplaceAllString(dump, `'\x$1'`)
		dump = strings.NewReplacer(" STRICT, WITHOUT ROWID", "", " STRICT", "", "BLOB", "bytea", "INTEGER", "bigint").Replace(dump)
	}
	cfg.Key, cfg.MustExist = fixtureKey, true
	db := openTables(t, cfg)
	db.do(t, dump)
	return cfg, db
}

func (db tables) wantFormat(t *testing.T, want string) {
	t.Helper()
	var format []byte
	if check(t, db.QueryRow(`SELECT value FROM meta WHERE name = 'format'`).Scan(&format)); string(format) != want {
		t.Errorf("the format is %s, want %s", format, want)
	}
}

// testdata/format1 holds writeSample's ledger and its checkpoint. Every later version
// must read it, so it is never written again.
func TestFormat1(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg, db := loadFixture(t, at, "format1")
		var openers errgroup.Group
		for range 3 {
			openers.Go(func() error {
				l, err := Open(t.Context(), cfg)
				if err != nil {
					return err
				}
				return l.Close()
			})
		}
		check(t, openers.Wait())
		db.wantFormat(t, "2")

		l, signed := open(t, cfg), readFixture(t, "format1/checkpoint")
		if got := checkpoint(t, l).Note; got != signed {
			t.Errorf("checkpoint:\n%s", got)
		}
		if got := fmt.Sprintf("%x", l.Digest("a", "b")); got != "3010c0e0a433260003b7595df7550112" {
			t.Errorf("digest: %s", got)
		}
		for r, err := range view(t, l).Scan(0, false) {
			check(t, err)
			if erased := r.Pos == 1; r.Erased != erased || !erased && r.Kind == Fact && r.Detail.Value != fmt.Sprint("value ", r.Pos) {
				t.Errorf("got %+v", r)
			}
			wantPositions(t, view(t, l).Under(key(int(r.Pos))), r.Pos)
		}
		add(t, l, fact("more", key(102)), erasure(3))
		wantPositions(t, view(t, l).Under(key(102)), 2, sampleSize)
		wantPositions(t, view(t, l).Under(key(103)))
		wantWhole(t, l, signed)

		rekeyed := onSQLite(t)
		check(t, Copy(t.Context(), l, rekeyed, nil))
		wantWhole(t, open(t, rekeyed), signed)
	})
}

func TestDamagedFormat1IsRefusedAndLeftAlone(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		for _, damage := range []string{
			`DELETE FROM lookup WHERE pos = 3`,
			`INSERT INTO lookup SELECT key, 5 FROM lookup WHERE pos = 3`,
			`DELETE FROM lookup WHERE pos = 3; DELETE FROM log WHERE pos = 3`,
			`DELETE FROM lookup WHERE pos = 6; DELETE FROM log WHERE pos = 6`,
		} {
			cfg, db := loadFixture(t, at, "format1")
			db.do(t, damage)
			_, err := Open(t.Context(), cfg)
			wantErr(t, err, ErrTampered)
			db.wantFormat(t, "1")
		}
	})
}

func TestMigrationFailsAtEveryStep(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		for _, step := range []ledgertest.Step{ledgertest.Read, ledgertest.Begin, ledgertest.Lost, ledgertest.Stored} {
			for skip := 0; ; skip++ {
				cfg, _ := loadFixture(t, at, "format1")
				fired := ledgertest.FailOnce(t, cfg.URL, step, skip)
				l, err := Open(t.Context(), cfg)
				if !fired() && skip > 0 {
					check(t, l.Close())
					break
				}
				wantErr(t, err, ledgertest.ErrFault)
				l = open(t, cfg)
				wantWhole(t, l, readFixture(t, "format1/checkpoint"))
				check(t, l.Close())
			}
		}
	})
}

// Someone who kept the old tables cuts off the last record, and has the rest migrated again.
func TestMarkingALedgerAsFormat1LaundersNothing(t *testing.T) {
	cfg, db := loadFixture(t, onSQLite, "format1")
	db.do(t, `CREATE TABLE old_meta AS SELECT * FROM meta; CREATE TABLE old_lookup AS SELECT * FROM lookup`)
	l := open(t, cfg)
	add(t, l, fact("approved"), fact("used"))
	check(t, l.Close())
	for _, step := range []string{
		`UPDATE meta SET value = CAST('1' AS BLOB) WHERE name = 'format'`,
		`DELETE FROM meta; INSERT INTO meta SELECT * FROM old_meta; DELETE FROM log WHERE pos = 8;
			DROP TABLE tip; DROP TABLE lookup; ALTER TABLE old_lookup RENAME TO lookup`,
	} {
		db.do(t, step)
		_, err := Open(t.Context(), cfg)
		wantErr(t, err, ErrTampered)
	}
}
