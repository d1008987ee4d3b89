//go:build linux || darwin

package faults

import (
	"context"
	"fmt"
	"syscall"
	"testing"
)

// LimitFiles has the system refuse the host any write past an offset. Zero ends that.
func (remote) LimitFiles(size uint64, _ *bool) error {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		return err
	}
	if limit.Cur = size; size == 0 {
		limit.Cur = limit.Max
	}
	return syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)
}

// Played is what came of an episode.
type Played struct {
	Acks  []ack
	Error string // one that a fault excuses
}

func (r remote) Play(episode int, p *Played) error {
	err := r.host.play(context.Background(), episodes[episode].play, func(a ack) { p.Acks = append(p.Acks, a) })
	if !excusable(err) {
		return err
	}
	p.Error = fmt.Sprint(episodes[episode].name, ": ", err)
	return nil
}

// playAll plays every episode, and returns the errors that cut some short.
func (p peer) playAll(t *testing.T, j *journal) (errs []string) {
	for i := range episodes {
		var played Played
		check(t, p.Call("host.Play", i, &played))
		if j.acks = append(j.acks, played.Acks...); played.Error != "" {
			errs = append(errs, played.Error)
		}
	}
	return errs
}

// fillPostgres has the server raise a full disk's error midway through each commit, after some more records.
func fillPostgres(t *testing.T, at site, records int) (free func()) {
	db := openSQL(t, at.Ledger.URL)
	execute(t, db, `CREATE TABLE room AS SELECT coalesce(max(pos), 0) AS last FROM log;
		CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF NEW.pos > (SELECT last FROM room) THEN RAISE disk_full; END IF; RETURN NEW; END $$;
		CREATE TRIGGER no_room BEFORE INSERT OR UPDATE ON tip FOR EACH ROW EXECUTE FUNCTION no_room()`)
	execute(t, db, `UPDATE room SET last = last + $1`, records)
	return func() {
		execute(t, db, `DROP FUNCTION no_room CASCADE; DROP TABLE room`)
		check(t, db.Close())
	}
}

// The disk fills at another point in each round. Once there is room, the same monitor works again.
func TestFullDisk(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		var j journal
		h := startPeer(t, at)
		limit := func(size int) { check(t, h.Call("host.LimitFiles", size, new(bool))) }
		rounds, failures := scale(3, 40), 0
		for round := range rounds + 1 {
			// This ends with an erasure, which empties SQLite's journals, so each round starts them anew.
			if errs := h.playAll(t, &j); len(errs) > 0 {
				t.Fatalf("with room on the disk: %q", errs)
			}
			if round == rounds {
				break
			}
			free := func() { limit(0) }
			if at.isPostgres() && round%2 == 1 {
				free = fillPostgres(t, at, 3*round/2)
			} else {
				limit((40 + 8*round) << 10)
			}
			errs := h.playAll(t, &j)
			if failures += len(errs); len(errs) == 0 {
				t.Errorf("round %d: the disk never filled", round)
			}
			free()
		}
		t.Logf("%d full disks cut %d episodes short", rounds, failures)
		j.audit(t, at)
	})
}
