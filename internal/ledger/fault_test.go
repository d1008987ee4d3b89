package ledger

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colorfast/colorfast/internal/testkit/ledgertest"
)

// Each step of a short life fails in turn, at each time that it is reached.
func TestEveryStepFails(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		for _, step := range []ledgertest.Step{ledgertest.Read, ledgertest.Begin, ledgertest.Lost, ledgertest.Stored} {
			for skip := 0; ; skip++ {
				cfg := at(t)
				fired := ledgertest.FailOnce(t, cfg.URL, step, skip)
				failures := 0
				failed := func(err error) bool {
					if err != nil {
						wantErr(t, err, ledgertest.ErrFault)
						failures++
					}
					return err != nil
				}
				l, err := Open(t.Context(), cfg)
				if failed(err) {
					l = open(t, cfg)
				}
				var want []int64
				for n := range 3 {
					// A pair, of which the second erases the first: both or neither must be stored.
					err := l.Update(t.Context(), func(tx *Tx) error {
						found, err := collect(tx.Under(key(1)), -1)
						if err == nil && len(found) != len(want) {
							t.Errorf("%s %d: update %d sees %v, want %v", step, skip, n, found, want)
						}
						tx.Append(erasure(tx.Append(fact("v", key(1)))))
						return err
					})
					if !failed(err) || step == ledgertest.Stored {
						want = append(want, int64(2*len(want)))
					}
				}
				failed(l.Close())
				reached := fired()
				ledgertest.Inject(t, cfg.URL, nil)()
				l = open(t, cfg)
				wantPositions(t, view(t, l).Under(key(1)), want...)
				wantWhole(t, l, "")
				check(t, l.Close())
				if reached != (failures == 1) || !reached && skip < 4 {
					t.Fatalf("%s %d: reached: %v, and %d calls failed", step, skip, reached, failures)
				}
				if !reached {
					break
				}
			}
		}
	})
}

func TestLostCommitFailsThoseWhoReadIt(t *testing.T) {
	cfg := onSQLite(t)
	l := open(t, cfg)
	release := hold(t, l)
	writer := enqueue(t.Context(), l, appending(fact("v")))
	reader := enqueue(t.Context(), l, func(tx *Tx) error { _, err := tx.Get(0); return err })
	ledgertest.FailOnce(t, cfg.URL, ledgertest.Lost, 0)
	for _, err := range []error{release(), <-writer, <-reader} {
		wantErr(t, err, ledgertest.ErrFault)
	}
}

// acks holds the values of the records that were acknowledged, by position.
type acks struct {
	sync.Mutex
	values map[int64]string
}

func (a *acks) add(t *testing.T, pos int64, value string) {
	a.Lock()
	defer a.Unlock()
	if _, twice := a.values[pos]; twice {
		t.Errorf("r%d was acknowledged twice", pos)
	}
	if a.values == nil {
		a.values = map[int64]string{}
	}
	a.values[pos] = value
}

func (a *acks) wantStored(t *testing.T, cfg Config) {
	t.Helper()
	l := open(t, cfg)
	found := 0
	for r, err := range view(t, l).Under(key(1)) {
		if check(t, err); a.values[r.Pos] == r.Detail.Value {
			found++
		}
	}
	if found != len(a.values) || found == 0 {
		t.Fatalf("%d of %d acknowledged records are stored", found, len(a.values))
	}
	wantWhole(t, l, "")
	t.Logf("%d acknowledged records, all stored", found)
}

// underLoad appends from several goroutines, and reports each result until report returns false.
func underLoad(l *Ledger, ctx func() (context.Context, context.CancelFunc), report func(*Record, error) bool) {
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			for more := true; more; {
				r := fact(fmt.Sprint(rand.Uint64()), key(1))
				ctx, cancel := ctx()
				more = report(r, l.Update(ctx, appending(r)))
				cancel()
			}
		})
	}
	wg.Wait()
}

func forever() (context.Context, context.CancelFunc) { return context.WithCancel(context.Background()) }

// An update that is cancelled has stored nothing, and harms no other.
func TestCancelledUnderLoad(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		l := open(t, cfg)
		var acked acks
		var stored, cancelled atomic.Int64
		soon := func() (context.Context, context.CancelFunc) {
			return context.WithTimeout(t.Context(), time.Microsecond<<rand.N(18))
		}
		underLoad(l, soon, func(r *Record, err error) bool {
			switch {
			case err == nil:
				acked.add(t, r.Pos, r.Detail.Value)
				stored.Add(1)
			case errors.Is(err, context.DeadlineExceeded):
				cancelled.Add(1)
			default:
				t.Error(err)
				return false
			}
			return stored.Load() < 200 || cancelled.Load() < 200
		})
		acked.wantStored(t, cfg)
		if size := view(t, l).Size(); size != stored.Load() {
			t.Errorf("%d records for %d acknowledged updates", size, stored.Load())
		}
	})
}

func rounds(usual, full int) int {
	if *long {
		return full
	}
	return usual
}

// TestMain makes this binary a writer that prints what is acknowledged, when startWriter runs it.
func TestMain(m *testing.M) {
	url := os.Getenv("LEDGER_TEST_URL")
	if url == "" {
		os.Exit(m.Run())
	}
	die := func(err error) {
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	l, err := Open(context.Background(), Config{URL: url, Key: os.Getenv("LEDGER_TEST_KEY")})
	die(err)
	underLoad(l, forever, func(r *Record, err error) bool {
		die(err)
		fmt.Println(r.Pos, r.Detail.Value)
		return true
	})
}

// startWriter starts a process that writes until it is killed.
func startWriter(t *testing.T, cfg Config, acked *acks) (busy <-chan struct{}, kill func()) {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), "LEDGER_TEST_URL="+cfg.URL, "LEDGER_TEST_KEY="+cfg.Key)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	started, drained := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(drained)
		begun := sync.OnceFunc(func() { close(started) })
		defer begun()
		for lines := bufio.NewScanner(out); lines.Scan(); begun() {
			var pos int64
			var value string
			if _, err := fmt.Sscan(lines.Text(), &pos, &value); err != nil {
				t.Error(err)
			}
			acked.add(t, pos, value)
		}
	}()
	return started, func() {
		check(t, cmd.Process.Kill())
		<-drained
		if err := cmd.Wait(); stderr.Len() > 0 {
			t.Fatalf("a writer failed: %v: %s", err, &stderr)
		}
	}
}

func TestKill(t *testing.T) {
	onBoth(t, func(t *testing.T, at site) {
		cfg := at(t)
		var acked acks
		for range rounds(4, 200) {
			busyA, killA := startWriter(t, cfg, &acked)
			busyB, killB := startWriter(t, cfg, &acked)
			<-busyA
			<-busyB
			for _, kill := range []func(){killA, killB} {
				time.Sleep(rand.N(30 * time.Millisecond))
				kill()
			}
		}
		acked.wantStored(t, cfg)
	})
}
