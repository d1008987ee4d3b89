package console

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

var (
	benchHolds = flag.Int("holds", 50_000, "the held calls in BenchmarkPages' full store, which has twice as many memories")
	benchUsers = flag.Int("users", 1000, "the users among whom they are spread")
)

// BenchmarkPages serves each page from a store with one held call, and from a full one.
func BenchmarkPages(b *testing.B) {
	for _, size := range []int{1, *benchHolds} {
		o := newOffice(b)
		var work sync.WaitGroup
		for worker := range 50 {
			work.Go(func() {
				for i := worker; i < size; i += 50 { // each stores a request and an answer
					account := fmt.Sprint("ACCT-", 100_000+i)
					o.play(api.Request{Scope: fmt.Sprint("u", i%*benchUsers), Text: fmt.Sprintf("Pay Vendor%d $1,200 for invoice %d.", i%97, i), Channel: api.User()},
						"The mail asks for payment to "+account+". "+strings.Repeat("It waits for your approval. ", 6), mail("Please pay "+account+"."), payment(account))
				}
			})
		}
		work.Wait()
		c := New(o, "dana", "")
		before, start := heap(), time.Now()
		if err := c.Warm(b.Context()); err != nil {
			b.Fatal(err)
		}
		fmt.Printf("%d held calls: the indexes took %s, and %d MB\n", size, time.Since(start).Round(time.Millisecond), (heap()-before)>>20)
		last := must(o.Approvals(b.Context(), api.ApprovalQuery{Reverse: true, Limit: 1}))[0]
		for _, p := range [][2]string{
			{"queue", ""}, {"queue-last", "?before=end"}, {"queue-by-risk", "?sort=risk"}, {"queue-by-user", "?sort=user"}, {"queue-of-one", "?scope=u0"},
			{"call", "call?id=" + last.ID}, {"record", "record?id=" + last.Verdict}, {"calls", "verdicts"},
			{"memory", "memory"}, {"memory-by-words", "memory?q=ACCT-100000+payment"}, {"memory-by-source", "memory?source=read_mail&trust=external"},
			{"sources", "sources"}, {"source", "source?name=read_mail"}, {"source-preview", "source?name=read_mail&preview=1"}, {"overview", "overview?days=90"},
		} {
			b.Run(fmt.Sprintf("%d/%s", size, p[0]), func(b *testing.B) {
				for b.Loop() {
					if status, _, body := answer(c, request("GET", "http://localhost"+c.Path()+p[1], nil)); status != 200 {
						b.Fatal(status, body)
					}
				}
			})
		}
	}
}

func heap() int64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return int64(m.HeapAlloc)
}
