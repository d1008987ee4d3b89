package ledger

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

func export(t *testing.T, l *Ledger) string {
	var out bytes.Buffer
	check(t, l.Export(t.Context(), &out, nil))
	return out.String()
}

func TestCopyAndRotate(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := onSQLite(t)
		writeSample(t, cfg)
		l := open(t, cfg)
		digest, checkpoints := l.Digest("x"), []Checkpoint{checkpoint(t, l)}
		for i, dst := range []Config{{URL: at(t).URL}, at(t), onSQLite(t)} {
			var done, total int64
			check(t, Copy(t.Context(), l, dst, func(d, n int64) { done, total = d, n }))
			wantErr(t, Copy(t.Context(), l, dst, nil), errOccupied)
			if dst.Key == "" {
				_, err := os.Stat(dst.URL + ".key")
				wantErr(t, err, fs.ErrNotExist)
				dst.Key = cfg.Key
			} else {
				wantErr(t, openErr(t, Config{URL: dst.URL, Key: cfg.Key}), ErrKey)
			}
			l = open(t, dst)
			before, now := checkpoints[i], checkpoint(t, l)
			if done != before.Size || total != done || l.Digest("x") != digest || (now.PublicKey == before.PublicKey) != (i == 0) ||
				!slices.Equal(strings.Split(now.Note, "\n")[:3], strings.Split(before.Note, "\n")[:3]) {
				t.Fatalf("copy %d: progress %d/%d\n%+v\n%+v", i, done, total, before, now)
			}
			v := view(t, l)
			wantPositions(t, v.Under(key(1)), 1)
			wantPositions(t, v.Under(key(101)))
			wantPositions(t, v.Under(key(102)), 2)
			add(t, l, fact("more"))
			checkpoints = append(checkpoints, checkpoint(t, l))
			for _, c := range checkpoints {
				wantWhole(t, l, c.Note)
				_, err := CheckExport(strings.NewReader(export(t, l)), now.PublicKey, c.Note)
				check(t, err)
			}
		}
	})
}

func TestCopyWhileWriting(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		l := open(t, cfg)
		for range 5 { // more than one write to the copy
			add(t, l, fact(strings.Repeat("x", 1<<20)))
		}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var g errgroup.Group
		g.Go(func() (err error) {
			for err == nil && ctx.Err() == nil {
				r := erasable("v", key(1))
				if err = l.Update(t.Context(), appending(r)); err == nil {
					err = l.Update(t.Context(), appending(erasure(r.Pos)))
				}
			}
			return err
		})
		for range 3 {
			earlier, dst := checkpoint(t, l), Config{URL: at(t).URL, Key: cfg.Key}
			check(t, Copy(t.Context(), l, dst, nil))
			wantWhole(t, open(t, dst), earlier.Note)
			check(t, l.Scrub(t.Context()))
		}
		stop()
		check(t, g.Wait())
	})
}

func TestFailedCopyLeavesNoLedger(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		b, dst := newBench(t, onSQLite), at(t)
		dst.MustExist = true
		b.do(t, `DELETE FROM lookup`)
		wantErr(t, Copy(t.Context(), b.l, dst, nil), ErrTampered)
		wantErr(t, b.l.Export(t.Context(), new(bytes.Buffer), nil), ErrTampered)
		wantErr(t, openErr(t, dst), fs.ErrNotExist)
		b.restore(t)
		ledgertest.FailOnce(t, dst.URL, ledgertest.Lost, 0)
		wantErr(t, Copy(t.Context(), b.l, dst, nil), ledgertest.ErrFault)
		wantErr(t, openErr(t, dst), fs.ErrNotExist)
		check(t, Copy(t.Context(), b.l, dst, nil))
	})
}

func TestExport(t *testing.T) {
	l, other := open(t, onSQLite(t)), open(t, onSQLite(t))
	empty := checkpoint(t, l)
	add(t, l, fact("private words"), fullRecord())
	earlier := checkpoint(t, l)
	add(t, l, erasure(1))
	text, want := export(t, l), checkpoint(t, l)
	if strings.Contains(text, "words") {
		t.Errorf("the export holds text:\n%s", text)
	}
	windows := func(s string) string { return "\ufeff" + strings.ReplaceAll(s+"\n", "\n", "\r\n") }
	pasted := strings.ReplaceAll(earlier.Note, "\n", "  \n\t")
	for _, since := range []string{"", empty.Note, windows(earlier.Note), pasted, strings.TrimSpace(want.Note)} {
		got, err := CheckExport(strings.NewReader(windows(strings.ReplaceAll(text, "\n", "\n \n"))), windows(want.PublicKey), since)
		if check(t, err); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	fails := func(text, publicKey, since string, want error) {
		t.Helper()
		_, err := CheckExport(strings.NewReader(text), publicKey, since)
		wantErr(t, err, want)
	}
	add(t, l, fact("later"))
	fails(text, want.PublicKey, checkpoint(t, l).Note, ErrTampered)
	fails(text, want.PublicKey, checkpoint(t, other).Note, ErrTampered)
	fails(text, want.PublicKey, "nonsense", errNoCheckpoint)
	fails(text, other.publicKey, "", ErrTampered)
	fails(text, "nonsense", "", ErrKey)
	fails("", want.PublicKey, "", ErrFormat)
	fails(strings.Replace(text, `"format":2`, `"format":3`, 1), want.PublicKey, "", ErrFormat)
	fails(strings.Replace(text, `"external"`, `"system"`, 1), want.PublicKey, "", ErrTampered)

	lines := strings.SplitAfter(text, "\n")
	for i := 1; i <= 3; i++ {
		fails(strings.Replace(text, lines[i], "", 1), want.PublicKey, "", ErrTampered)
		fails(text+lines[i], want.PublicKey, "", ErrTampered)
	}
	// The first character of each name and each value of each record.
	for _, at := range regexp.MustCompile(`[{,]"|":\[?"?`).FindAllStringIndex(text[len(lines[0]):], -1) {
		changed := []byte(text)
		changed[len(lines[0])+at[1]] ^= 1
		fails(string(changed), want.PublicKey, "", ErrTampered)
	}
}
