//go:build linux || darwin

package ledger

import (
	"strings"
	"syscall"
	"testing"

	"github.com/colorfast/colorfast/internal/ledger/store"
)

// fillDisk makes writes fail before long. For SQLite the system refuses to grow the files.
// For PostgreSQL a trigger raises a full disk's error, after the log's row is written.
func fillDisk(t *testing.T, cfg Config) (free func()) {
	if !store.IsFile(cfg.URL) {
		db := openTables(t, cfg)
		db.do(t, `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
			CREATE TRIGGER no_room BEFORE UPDATE ON tip FOR EACH ROW WHEN (NEW.pos > 10) EXECUTE FUNCTION no_room()`)
		return func() { db.do(t, `DROP TRIGGER no_room ON tip`) }
	}
	var limit syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 2 << 20, Max: limit.Max}))
	free = func() { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }
	t.Cleanup(free)
	return free
}

func TestFullDisk(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		l := open(t, cfg)
		var acked acks
		write := func() error {
			r := fact(strings.Repeat("x", 100<<10), key(1))
			err := l.Update(t.Context(), appending(r))
			if err == nil {
				acked.add(t, r.Pos, r.Detail.Value)
			}
			return err
		}
		free, failures := fillDisk(t, cfg), 0
		for range 30 {
			if write() != nil {
				failures++
			}
		}
		if size := view(t, l).Size(); failures == 0 || size != int64(30-failures) {
			t.Errorf("%d records after %d failures", size, failures)
		}
		free()
		check(t, write())
		acked.wantStored(t, cfg)
	})
}
