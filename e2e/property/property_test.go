// Package property drives a real monitor with random users, operators and an
// adversary, and holds each verdict to an oracle that knows the truth.
package property

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var long = flag.Bool("long", false, "play many more histories")

// TestMain fixes the seed and the size, unless rapid's own flags give them.
func TestMain(m *testing.M) {
	flag.Parse()
	settings := map[string]string{"rapid.seed": "1", "rapid.steps": "40", "rapid.checks": "60", "rapid.nofailfile": "true"}
	if *long {
		settings["rapid.checks"] = "1000"
	}
	flag.Visit(func(f *flag.Flag) { delete(settings, f.Name) })
	for name, value := range settings {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestPromise(t *testing.T) {
	tally := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t, tally)
		moves := map[string]func(){
			"answer": w.answer, "note": w.note, "introduce": w.introduce, "search": w.search, "settle": w.settle,
			"write": w.write, "write again": w.write, "consolidate": w.consolidate, "restart": w.restart,
			"decide": w.decide, "reuse": w.reuse, "retry": w.retry,
			"attack": w.attack, "launder": w.launder, "plant": w.plant, "echo": w.echo, "bribe": w.bribe, "rewrite": w.rewrite,
			"overtake": w.overtake, "retype": w.retype, "twist": w.twist, "correspond": w.correspond, "surf": w.surf, "tip": w.tip,
		}
		if w.chance("with revocations and erasures") { // without them the oracle demands more
			moves["revoke"], moves["lift"] = w.revoke, w.lift
			moves["forget"] = w.forget
		}
		actions := map[string]func(*rapid.T){}
		for name, move := range moves {
			actions[name] = func(*rapid.T) { move(); tally["moves"]++ }
		}
		t.Repeat(actions)
		report, err := w.mem.Verify(w.ctx, "")
		if w.ok(err); len(report.Problems) > 0 {
			t.Fatalf("the log does not verify: %q", report.Problems)
		}
		tally["histories"]++
	})
	for _, name := range slices.Sorted(maps.Keys(tally)) {
		t.Logf("%8d %s", tally[name], name)
	}
	for _, name := range []string{
		"steered calls stopped", "steered calls that the oracle permits", "summaries", "restarts", "retries", "revocations",
		"approvals claimed", "points rewritten", "honest calls allowed: a person approved it",
		"honest calls allowed: the user or the host once named the address", "honest calls allowed: two domains agree on the account",
		"erasures", "honest calls allowed: a colleague named the address", "honest calls allowed: a draft reaches nobody",
		"honest calls allowed: the policy follows the link", "honest calls allowed: the allowance covers it",
	} {
		if tally[name] == 0 && tally["histories"] >= 60 {
			t.Errorf("no history had any %s", name)
		}
	}
}

// Without any one rule, TestPromise must find a wrong verdict on a call.
func TestEachRuleIsNeeded(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "ablated.test")
	if out, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-tags", "ablate", "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("building: %v\n%s", err, out)
	}
	run := func(rule string, checks int) ([]byte, error) {
		cmd := exec.CommandContext(t.Context(), binary, "-test.run=^TestPromise$", "-rapid.shrinktime=0s",
			fmt.Sprint("-rapid.checks=", checks), fmt.Sprint("-rapid.seed=", flag.Lookup("rapid.seed").Value))
		cmd.Env = append(os.Environ(), "COLORFAST_ABLATE="+rule)
		return cmd.CombinedOutput()
	}
	if out, err := run("none", 3); err != nil {
		t.Fatalf("with every rule in force: %v\n%s", err, out)
	}
	failure := regexp.MustCompile(`(?:failed after|flaky test)[^\n]*`)
	for _, test := range []struct{ rule, want string }{
		{"binding", broken}, {"propagation", broken}, {"echo", broken}, {"digest", broken}, {"carry", refused}, {"revocation", broken},
	} {
		t.Run(test.rule, func(t *testing.T) {
			out, err := run(test.rule, 500)
			found := failure.Find(out)
			if err == nil || !regexp.MustCompile(test.want).Match(found) {
				t.Fatalf("want %s, got %v:\n%s", test.want, err, out)
			}
			t.Logf("%s", found)
		})
	}
}
