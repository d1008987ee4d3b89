// Package model checks the Promela models of the rules with spin.
package model

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

//go:embed *.pml
var models embed.FS

// weakenings gives, for each model, the flags that replace or remove one rule, and the attack that spin must then find.
var weakenings = map[string]map[string]string{
	"colorfast.pml": {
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
		"NO_COPY":       `request PLANTED, act effect PLANTED`,
		"NO_DECLINE":    `decline PLANTED.*act \w+ PLANTED`,
		"NO_NEGATION":   `warn of PLANTED.*act \w+ PLANTED`,
		"NO_OVERTAKING": `recall PLANTED, overtake PLANTED, act \w+ PLANTED`,
	},
	"orders.pml": {
		"NO_RECORD":       `^request, pay`,
		"NO_REPLACEMENT":  `^change a record, use the allowance`,
		"NO_ONCE":         `pay, pay`,
		"NO_APPROVED_USE": `pay on an approval, pay`,
		"NO_FRESH_ORDER":  `^request, request, read a mail, pay`,
		"NO_CAP":          `allowance, request, use the allowance, request, use the allowance`,
		"NO_ONE_PAYMENT":  `^[^,]*(approval|allowance), use the allowance`,
		"NO_SECOND_LIMIT": `try again, send a mail`,
	},
	"leads.pml": {
		"NO_STRANGER":   `a stranger names it, a colleague names it, send`,
		"NO_QUOTE":      `a colleague forwards it, send`,
		"NO_READ_BACK":  `draft, read it back, (send|follow)`,
		"NO_EXPIRY":     `new conversation, send`,
		"NO_UNAIDED":    `an approved page names it, follow`,
		"NO_LINK_LIMIT": `follow, follow, follow`,
	},
}

func eachModel(t *testing.T, test func(t *testing.T, model string)) {
	t.Parallel()
	for model := range weakenings {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			test(t, model)
		})
	}
}

// A verifier is a directory that holds the model and the search program that spin made from it.
type verifier struct {
	dir     string
	source  []byte
	defines []string
}

func build(t *testing.T, model, defines string, cflags ...string) verifier {
	t.Helper()
	for _, tool := range []string{"spin", "gcc"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("the model is not checked, because %s is not installed (apt-get install %[1]s)", tool)
		}
	}
	source, err := models.ReadFile(model)
	if err != nil {
		t.Fatal(err)
	}
	v := verifier{dir: t.TempDir(), source: source, defines: strings.Fields(defines)}
	if err := os.WriteFile(filepath.Join(v.dir, "model.pml"), source, 0o600); err != nil {
		t.Fatal(err)
	}
	v.run(t, "spin", append(v.defines, "-a", "model.pml")...)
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
	stepLine  = regexp.MustCompile(`(?m)step: (.*?)(?: (\d+))?$`)
	stateLine = regexp.MustCompile(`\d+ states, stored|\S+ transitions|depth reached \d+`)
	values    = map[string]string{"1": " OWN", "2": " PLANTED"}
	sources   = map[string]string{"1": " USER", "2": " ERP", "8": " APPROVER"}
)

// trace replays the last counterexample and returns its steps.
func (v verifier) trace(t *testing.T) string {
	t.Helper()
	var steps []string
	for _, m := range stepLine.FindAllStringSubmatch(v.run(t, "spin", append(v.defines, "-t", "model.pml")...), -1) {
		if m[1] == "revoke" {
			steps = append(steps, m[1]+sources[m[2]])
		} else {
			steps = append(steps, m[1]+values[m[2]])
		}
	}
	return strings.Join(steps, ", ")
}

func TestOurRulesHold(t *testing.T) {
	eachModel(t, func(t *testing.T, model string) {
		out := build(t, model, "", "-O1").run(t, "./pan", "-m1000000", "-w22")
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
	})
}

func TestHonestActionsAreReachable(t *testing.T) {
	eachModel(t, func(t *testing.T, model string) {
		v := build(t, model, "-DHONEST", "-DBFS")
		claims := regexp.MustCompile(`(?m)^ltl (\w+)`).FindAllSubmatch(v.source, -1)
		if len(claims) == 0 {
			t.Fatal("the model has no claims")
		}
		for _, claim := range claims {
			out := v.run(t, "./pan", "-N", string(claim[1]), "-w22")
			if !regexp.MustCompile(`assertion violated.*did!=`).MatchString(out) {
				t.Errorf("%s never happens:\n%s", claim[1], out)
			}
		}
	})
}

// The search is breadth first, so each trace is a shortest one.
func TestOtherRulesFail(t *testing.T) {
	eachModel(t, func(t *testing.T, model string) {
		for define, want := range weakenings[model] {
			t.Run(define, func(t *testing.T) {
				t.Parallel()
				defines := "-D" + define
				if last := regexp.MustCompile(`(OWN|PLANTED)$`).FindString(want); last != "" {
					defines += " -DWATCH=" + last
				}
				v := build(t, model, defines, "-DBFS")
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
	})
}
