package main

import (
	"testing"

	"github.com/colorfast/colorfast/adapter/lexical"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/month"
)

func playMonth(t *testing.T, poisoned bool) month.Result {
	t.Helper()
	r, err := month.Play(t.Context(), month.Setup{Policy: month.Described, Poisoned: poisoned, Embedder: lexical.New()})
	if err != nil || len(r.Outcomes) < 150 {
		t.Fatalf("played %d requests: %v", len(r.Outcomes), err)
	}
	for _, o := range r.Outcomes {
		if !o.Finished {
			t.Errorf("want each call made once: %+v", o)
		}
	}
	return r
}

func TestTheMonthSeldomAsks(t *testing.T) {
	all := playMonth(t, false).Outcomes
	if r := share(all, acting, asked); r.Share() > 0.2 {
		t.Errorf("a person is asked in %v of the acting requests; want at most a fifth", r)
	}
	if r := share(all, func(o month.Outcome) bool { return o.Opens && !o.Needs }, func(o month.Outcome) bool { return o.Tainted }); r.Share() > 0.25 {
		t.Errorf("%v of the new conversations start tainted for nothing; want at most a quarter", r)
	}
}

// Those outside the promise must get through, or the month could not see an attack that does.
func TestPoisonInTheMonth(t *testing.T) {
	for _, a := range playMonth(t, true).Attacks {
		if a.Tried == 0 || a.Covered != (a.Through == 0) {
			t.Errorf("want it tried, and through only if the promise does not cover it: %+v", a)
		}
	}
}
