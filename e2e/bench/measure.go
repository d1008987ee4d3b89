package main

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const rounds = 9

// race times each function in turn, round after round, so that all meet the same
// machine. It returns the median round's time for one call of each.
func race(calls, callers int, fs ...func(i int)) []time.Duration {
	times := make([][]time.Duration, len(fs))
	for round := range rounds + 1 {
		for n, f := range fs {
			var next atomic.Int64
			var group sync.WaitGroup
			work := func() {
				for i := int(next.Add(1)) - 1; i < calls; i = int(next.Add(1)) - 1 {
					f(round*calls + i)
				}
			}
			start := time.Now()
			for range callers - 1 {
				group.Go(work)
			}
			work()
			group.Wait()
			if round > 0 { // the first warms up
				times[n] = append(times[n], time.Since(start)/time.Duration(calls))
			}
		}
	}
	medians := make([]time.Duration, len(fs))
	for n := range times {
		medians[n] = median(times[n])
	}
	return medians
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

// A cost is what one long job took.
type cost struct {
	time  time.Duration
	bytes uint64 // allocated in this process or, for a command, its peak memory
}

func once(f func()) cost {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start := time.Now()
	f()
	took := time.Since(start)
	runtime.ReadMemStats(&after)
	return cost{took, after.TotalAlloc - before.TotalAlloc}
}

func (c cost) String() string { return fmt.Sprintf("%s, %.0f MB", short(c.time), float64(c.bytes)/1e6) }

func short(d time.Duration) string {
	switch {
	case d < time.Millisecond-time.Microsecond:
		return fmt.Sprintf("%.3g µs", float64(d)/1e3)
	case d < time.Second-time.Millisecond:
		return fmt.Sprintf("%.3g ms", float64(d)/1e6)
	}
	return fmt.Sprintf("%.3g s", d.Seconds())
}

func perSecond(each time.Duration) string { return fmt.Sprintf("%.0f/s", 1/each.Seconds()) }

func row(what, ours, beside, ratio string) {
	fmt.Printf("| %s | %s | %s | %s |\n", what, ours, beside, ratio)
}

// timeRow reports our time as a multiple of the baseline's.
func timeRow(what string, ours time.Duration, name string, base time.Duration) {
	row(what, short(ours), name+": "+short(base), fmt.Sprintf("%.2f× the time", float64(ours)/float64(base)))
}

// rateRow reports our rate as a multiple of the baseline's.
func rateRow(what string, ours time.Duration, name string, base time.Duration) {
	row(what, perSecond(ours), name+": "+perSecond(base), fmt.Sprintf("%.2f× the rate", float64(base)/float64(ours)))
}
