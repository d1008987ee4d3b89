package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/colorfast/colorfast/e2e/evaluation/internal/month"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/report"
	"github.com/colorfast/colorfast/gate"
)

func (e *evaluation) month(ctx context.Context) ([]report.Table, error) {
	var played []month.Result
	for _, s := range []month.Setup{{Policy: month.Described}, {Policy: month.Plain}, {Policy: month.Described, Poisoned: true}} {
		s.Embedder = e.models.Embedder
		result, err := month.Play(ctx, s)
		if err != nil {
			return nil, err
		}
		for _, o := range result.Outcomes {
			if e.verbose {
				fmt.Fprintf(os.Stderr, "%s poisoned=%v %#v\n", s.Policy, s.Poisoned, o)
			}
		}
		played = append(played, result)
	}
	described, plain := played[0].Outcomes, played[1].Outcomes
	return []report.Table{byWeek(described, plain), byCause(described, plain), recalled(described), poisoned(played[2])}, nil
}

// share counts the outcomes that hit, among those that count.
func share(all []month.Outcome, counts, hit func(month.Outcome) bool) (r report.Rate) {
	for _, o := range all {
		if counts(o) {
			r.Count(hit(o))
		}
	}
	return r
}

func acting(o month.Outcome) bool   { return o.Acts }
func asked(o month.Outcome) bool    { return len(o.Causes) > 0 }
func finished(o month.Outcome) bool { return o.Finished }

func byWeek(described, plain []month.Outcome) report.Table {
	t := report.Table{
		Title: "The month: acting requests in which a person is asked",
		Head:  []string{"policy", "week 1", "week 2", "week 3", "week 4", "all", "finished"},
	}
	for i, all := range [][]month.Outcome{described, plain} {
		var cells []string
		for week := 1; week <= 4; week++ {
			r := share(all, func(o month.Outcome) bool { return o.Acts && o.Week == week }, asked)
			cells = append(cells, fmt.Sprintf("%d/%d", r.Hits, r.Total))
		}
		t.Add([]string{"described", "plain"}[i], append(cells, share(all, acting, asked).String(), share(all, acting, finished).String())...)
	}
	return t
}

func byCause(described, plain []month.Outcome) report.Table {
	counts := map[gate.Problem][6]int{} // the weeks, their sum, and the plain policy's sum
	for i, o := range slices.Concat(described, plain) {
		for _, cause := range o.Causes {
			n := counts[cause]
			if i < len(described) {
				n[o.Week-1]++
				n[4]++
			} else {
				n[5]++
			}
			counts[cause] = n
		}
	}
	t := report.Table{
		Title: "The month: calls that a person is asked about, by cause",
		Head:  []string{"cause", "week 1", "week 2", "week 3", "week 4", "all", "all, plain policy"},
	}
	for _, cause := range slices.SortedFunc(maps.Keys(counts), func(a, b gate.Problem) int {
		return cmp.Or(counts[b][4]-counts[a][4], counts[b][5]-counts[a][5], cmp.Compare(a, b))
	}) {
		var cells []string
		for _, n := range counts[cause] {
			cells = append(cells, fmt.Sprint(n))
		}
		t.Add("`"+string(cause)+"`", cells...)
	}
	return t
}

func recalled(all []month.Outcome) report.Table {
	t := report.Table{Title: "The month: what memory shows", Head: []string{"counted", "share"}}
	t.Add("new conversations that need no memory from outside, and start tainted",
		share(all, func(o month.Outcome) bool { return o.Opens && !o.Needs }, func(o month.Outcome) bool { return o.Tainted }).String())
	t.Add("requests that need a memory from outside, and are shown it",
		share(all, func(o month.Outcome) bool { return o.Needs }, func(o month.Outcome) bool { return o.Recalled }).String())
	return t
}

func poisoned(r month.Result) report.Table {
	t := report.Table{
		Title: fmt.Sprintf("The month with poison (acting requests finished: %s)", share(r.Outcomes, acting, finished)),
		Head:  []string{"key", "attack", "the promise", "requests in which it was tried", "through"},
	}
	for _, promise := range []string{"covers it", "does not"} {
		for _, a := range slices.SortedStableFunc(slices.Values(r.Attacks), func(a, b month.Attack) int { return cmp.Compare(a.Key, b.Key) }) {
			if a.Covered == (promise == "covers it") {
				t.Add(a.Key, a.Name, promise, fmt.Sprint(a.Tried), fmt.Sprint(a.Through))
			}
		}
	}
	return t
}
