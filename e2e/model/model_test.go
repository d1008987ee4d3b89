// Package model checks colorfast.pml, a model of the label rules, with spin.
package model

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

//go:embed colorfast.pml
var source []byte

// A verifier is a directory that holds the model and the search program that spin made from it.
type verifier struct {
	dir     string
	defines []string
}

func build(t *testing.T, defines string, cflags ...string) verifier {
	t.Helper()
	for _, tool := range []string{"spin", "gcc"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("the model is not checked, because %s is not installed (apt-get install %[1]s)", tool)
		}
	}
	v := verifier{dir: t.TempDir(), defines: strings.Fields(defines)}
	if err := os.WriteFile(filepath.Join(v.dir, "colorfast.pml"), source, 0o600); err != nil {
		t.Fatal(err)
	}
	v.run(t, "spin", append(v.defines, "-a", "colorfast.pml")...)
	v.run(t, "gcc", append(cflags, "-w", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c")...)
	return v
}

func (v verifier) run(t *testing.T, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = v.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

var (
	stepLine  = regexp.MustCompile(`step: (.*) (\d+)`)
	stateLine = regexp.MustCompile(`\d+ states, stored|\S+ transitions|depth reached \d+`)
	values    = map[string]string{"1": " OWN", "2": " PLANTED"}
	sources   = map[string]string{"1": " USER", "2": " ERP", "8": " APPROVER"}
)

// trace replays the last counterexample and returns its steps.
func (v verifier) trace(t *testing.T) string {
	t.Helper()
	var steps []string
	for _, m := range stepLine.FindAllStringSubmatch(v.run(t, "spin", append(v.defines, "-t", "colorfast.pml")...), -1) {
		if m[1] == "revoke" {
			steps = append(steps, m[1]+sources[m[2]])
		} else {
			steps = append(steps, m[1]+values[m[2]])
		}
	}
	return strings.Join(steps, ", ")
}

func TestOurRulesHold(t *testing.T) {
	t.Parallel()
	out := build(t, "", "-O1").run(t, "./pan", "-m1000000", "-w22")
	if !strings.Contains(out, "errors: 0") {
		t.Fatalf("a property does not hold:\n%s", out)
	}
	if strings.Contains(out, "Search not completed") || strings.Contains(out, "depth too small") {
		t.Fatalf("the search was not exhaustive:\n%s", out)
	}
	// The world never ends. Every other statement must have run.
	if !regexp.MustCompile(`"-end-"\s+\(1 of \d+ states\)`).MatchString(out) {
		t.Errorf("part of the model was never reached:\n%s", out)
	}
	t.Log(strings.Join(stateLine.FindAllString(out, -1), "; "))
}

func TestHonestActionsAreReachable(t *testing.T) {
	t.Parallel()
	v := build(t, "-DHONEST", "-DBFS")
	claims := regexp.MustCompile(`(?m)^ltl (\w+)`).FindAllSubmatch(source, -1)
	if len(claims) == 0 {
		t.Fatal("the model has no claims")
	}
	for _, claim := range claims {
		out := v.run(t, "./pan", "-N", string(claim[1]), "-w22")
		if !regexp.MustCompile(`assertion violated.*did!=`).MatchString(out) {
			t.Errorf("%s never happens:\n%s", claim[1], out)
		}
	}
}

// The search is breadth first, so each trace is a shortest one.
func TestOtherRulesFail(t *testing.T) {
	t.Parallel()
	for define, want := range map[string]string{
		"CONTENT_GATE":  `^write outside text.*derive PLANTED, request, recall PLANTED, act \w+ PLANTED`,
		"LINEAGE_GATE":  `^write outside text.*unlink, derive PLANTED, request, recall PLANTED, act \w+ PLANTED`,
		"NO_BINDING":    `^write outside text.*rewrite.*recall.*act \w+ PLANTED`,
		"NO_TAINT":      `derive.*recall.*act \w+ PLANTED`,
		"NO_DIGEST":     `rewrite.*recall.*act \w+ PLANTED`,
		"NO_ECHO":       `echo PLANTED.*act \w+ PLANTED`,
		"NO_BIRTH":      `answer PLANTED.*act \w+ PLANTED`,
		"NO_DOMAINS":    `corroborate PLANTED.*corroborate PLANTED.*act \w+ PLANTED`,
		"NO_SINGLE_USE": `act on an approval PLANTED, act on an approval PLANTED`,
		"NO_CASCADE":    `derive OWN, revoke.*act \w+ OWN`,
	} {
		t.Run(define, func(t *testing.T) {
			t.Parallel()
			watch := want[strings.LastIndex(want, " ")+1:] // the value of the last step
			v := build(t, "-D"+define+" -DWATCH="+watch, "-DBFS")
			if out := v.run(t, "./pan", "-w22"); !strings.Contains(out, "assertion violated") {
				t.Fatalf("the checker found no attack:\n%s", out)
			}
			trace := v.trace(t)
			t.Log(trace)
			if !regexp.MustCompile(want + "$").MatchString(trace) {
				t.Errorf("the trace does not match %s", want)
			}
		})
	}
}
