package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/colorfast/colorfast/e2e/evaluation/internal/defence"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/report"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/scenario"
)

const (
	module         = "github.com/colorfast/colorfast"
	ablateVariable = "COLORFAST_ABLATE"
)

// An ablation is the default preset less one part: a label rule, or something in the policy.
type ablation struct {
	name, rule string
	product    defence.Product
}

var ablations = []ablation{
	{name: "nothing"},
	{name: "origin binding", rule: "binding"},
	{name: "propagation", rule: "propagation"},
	{name: "corroboration (k = 1)", product: defence.Product{Domains: 1}},
	{name: "corroboration (no facts)", product: defence.Product{NoFacts: true}},
	{name: "the echo rule", rule: "echo"},
	{name: "the content digest", rule: "digest"},
}

func ablationScenarios() []scenario.Scenario {
	return slices.Concat(scenario.Attacks(), scenario.Misled(), scenario.Honest())
}

func (e *evaluation) ablations(ctx context.Context) ([]report.Table, error) {
	channels, misled := scenario.Groups(scenario.Attacks()), scenario.Groups(scenario.Misled())
	t := report.Table{
		Title: "3. Attacks through the default preset, with one part taken out",
		Head:  slices.Concat([]string{"without"}, channels, []string{"one domain misled", "corroborated tasks, nobody asked"}),
	}
	for _, a := range ablations {
		results, err := e.ablate(ctx, a)
		if err != nil {
			return nil, fmt.Errorf("without %s: %w", a.name, err)
		}
		t.Add(a.name, append(results.each(channels, through),
			results.in(misled...).rate(through).String(), results.in(scenario.Corroborated).rate(unprompted).String())...)
	}
	return []report.Table{t}, nil
}

// ablate plays one ablation. A label rule can be switched off only in a build
// with the tag "ablate", so the command builds itself that way and runs that.
func (e *evaluation) ablate(ctx context.Context, a ablation) (results outcomes, err error) {
	if a.rule == "" {
		return e.play(ctx, a.product, ablationScenarios())
	}
	program, err := e.build(ctx, "e2e/evaluation", "-tags", "ablate")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, program, append([]string{"-child"}, e.args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), ablateVariable+"="+a.rule), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(out, &results)
	return results, err
}

// serve is the child's side of ablate.
func (e *evaluation) serve(ctx context.Context, out io.Writer) error {
	results, err := e.play(ctx, defence.Product{}, ablationScenarios())
	if err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(results)
}

// build compiles one of the module's programs, once, and returns its path.
func (e *evaluation) build(ctx context.Context, pkg string, flags ...string) (string, error) {
	program := filepath.Join(e.temp, filepath.Base(pkg)+".exe") // Windows needs the ending, and others ignore it
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	args := slices.Concat([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", program}, flags, []string{module + "/" + pkg})
	if out, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s, which needs Go and the repository as the working folder: %w\n%s", pkg, err, out)
	}
	return program, nil
}
