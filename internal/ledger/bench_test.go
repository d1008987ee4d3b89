package ledger

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/colorfast/colorfast/provenance"
)

var benchRecords = flag.Int("records", 200_000, "the size of the ledger in BenchmarkLarge")

// verdict returns a record whose row takes about 250 bytes.
func verdict(k Key) *Record {
	return &Record{
		Kind: Verdict, Time: time.Now(), Scope: key(1), Targets: []int64{1000, 2000}, Keys: []Key{k},
		Detail: Detail{Tool: "pay", Risk: provenance.Purchase, Outcome: "allow"},
	}
}

// plainFile is the baseline: appends of 250 bytes to a file, with group commit.
type plainFile struct {
	file            *os.File
	done            *sync.Cond // its lock guards the rest
	flushing        bool
	written, synced int
}

func (p *plainFile) append() (err error) {
	p.done.L.Lock()
	defer p.done.L.Unlock()
	p.written++
	for mine := p.written; p.synced < mine; {
		if p.flushing {
			p.done.Wait()
			continue
		}
		n := p.written - p.synced
		p.flushing = true
		p.done.L.Unlock()
		if _, err = p.file.Write(make([]byte, 250*n)); err == nil {
			err = p.file.Sync() // for a file that grows, as much work as fdatasync
		}
		p.done.L.Lock()
		p.synced, p.flushing = p.synced+n, false
		p.done.Broadcast()
	}
	return err
}

func benchmarkWriters(b *testing.B, writers int) {
	run := func(b *testing.B, write func(n int) error) {
		var next atomic.Int64
		var wg sync.WaitGroup
		b.ReportAllocs()
		b.ResetTimer()
		for range writers {
			wg.Go(func() {
				for n := int(next.Add(1)); n <= b.N; n = int(next.Add(1)) {
					if err := write(n); err != nil {
						b.Error(err)
						return
					}
				}
			})
		}
		wg.Wait()
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "records/s")
	}
	b.Run("file", func(b *testing.B) {
		f, err := os.Create(filepath.Join(b.TempDir(), "log"))
		check(b, err)
		defer f.Close()
		p := &plainFile{file: f, done: sync.NewCond(new(sync.Mutex))}
		run(b, func(int) error { return p.append() })
	})
	onBoth(b, func(b *testing.B, at site) {
		l := open(b, at(b))
		run(b, func(n int) error { return l.Update(b.Context(), appending(verdict(key(n%65536)))) })
	})
}

func BenchmarkOneWriter(b *testing.B) { benchmarkWriters(b, 1) }
func Benchmark64Writers(b *testing.B) { benchmarkWriters(b, 64) }

func BenchmarkDigest(b *testing.B) {
	l := open(b, onSQLite(b))
	b.ReportAllocs()
	for b.Loop() {
		l.Digest("fact", "ana", "iban", "DE89370400440532013000")
	}
}

func BenchmarkLarge(b *testing.B) {
	onBoth(b, func(b *testing.B, at site) {
		cfg := at(b)
		l := open(b, cfg)
		for n := 0; n < *benchRecords; {
			var records []*Record
			for ; n < *benchRecords && len(records) < 5000; n++ {
				records = append(records, verdict(key(n)))
			}
			add(b, l, records...)
		}
		// As in a decision: ten keys, of which half have a record.
		decide := func(v *View) {
			for n := range 10 {
				for _, err := range v.Under(key(n * *benchRecords / 5)) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		}
		b.Run("verify", func(b *testing.B) {
			for b.Loop() {
				wantWhole(b, l, "")
			}
			b.ReportMetric(float64(b.N**benchRecords)/b.Elapsed().Seconds(), "records/s")
		})
		b.Run("open and decide", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				l, err := Open(b.Context(), cfg)
				check(b, err)
				decide(view(b, l))
				check(b, l.Close())
			}
		})
		b.Run("view", func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := l.View(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run("ten warm keys", func(b *testing.B) {
			v := view(b, l)
			runtime.GC()
			b.ReportAllocs()
			for b.Loop() {
				decide(v)
			}
		})
	})
}
