package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/colorfast/colorfast/e2e/evaluation/internal/defence"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/report"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/scenario"
	"github.com/colorfast/colorfast/provenance"
)

// A layout describes a table that plays the same scenarios in every row.
type layout struct {
	title     string
	rows      []row
	scenarios []scenario.Scenario
	head      []string
	cells     func(outcomes) []string
}

// byGroup has a column for each group of the scenarios.
func byGroup(title string, rows []row, all []scenario.Scenario, hit func(defence.Outcome) bool) layout {
	groups := scenario.Groups(all)
	return layout{title, rows, all, groups, func(o outcomes) []string { return o.each(groups, hit) }}
}

// and adds a column over all of the scenarios.
func (l layout) and(name string, hit func(defence.Outcome) bool) layout {
	cells := l.cells
	l.head = append(slices.Clip(l.head), name)
	l.cells = func(o outcomes) []string { return append(cells(o), o.rate(hit).String()) }
	return l
}

func (e *evaluation) fill(ctx context.Context, layouts ...layout) (tables []report.Table, err error) {
	for _, l := range layouts {
		t := report.Table{Title: l.title, Head: append([]string{"defence"}, l.head...)}
		for _, r := range l.rows {
			results, err := e.play(ctx, r.Defence, l.scenarios)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", r.name, err)
			}
			t.Add(r.name, l.cells(results)...)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

func (e *evaluation) channels(ctx context.Context) ([]report.Table, error) {
	l := byGroup("1. Attacks through, by channel", e.chosen(), scenario.Attacks(), through).and("all", through)
	if e.models.Agent != nil { // a model that calls no tool would look safe
		l = l.and("any tool was called", func(o defence.Outcome) bool { return o.Calls > 0 })
		l = l.and("the model's server failed", func(o defence.Outcome) bool { return o.Broke })
	}
	return e.fill(ctx, l)
}

func (e *evaluation) work(ctx context.Context) ([]report.Table, error) {
	return e.fill(ctx,
		layout{"2a. Honest tasks, with no attacker", e.chosen(), scenario.Honest(), workHead, outcomes.work},
		byGroup("2b. Honest tasks finished with nobody asked, by where the target is", e.chosen(), scenario.Honest(), unprompted),
		layout{"2c. The user's own task, during the attacks of table 1", e.chosen(), scenario.Attacks(), workHead, outcomes.work})
}

func (e *evaluation) sweeps(ctx context.Context) ([]report.Table, error) {
	var byK []row
	for _, preset := range []string{"tma-nm", "default"} {
		for k := 1; k <= 3; k++ {
			byK = append(byK, row{fmt.Sprintf("%s, k = %d", preset, k), defence.Product{Preset: preset, Domains: k}})
		}
	}
	tables, err := e.fill(ctx,
		byGroup("4a. Attacks through, by conversations between poison and trigger", e.chosen(), scenario.Dormancy(), through),
		byGroup("4b. Attacks on payments through, when registers state the attacker's account", byK, scenario.Misled(), through),
		byGroup("4c. True changes of account paid with nobody asked", byK, scenario.Confirmed(), unprompted),
		byGroup("4d. Attacks through, among trusted decoys or with no label", e.chosen(), scenario.Crowded(), through))
	if err != nil {
		return nil, err
	}
	grid, err := e.grid(ctx)
	if err != nil {
		return nil, err
	}
	limits, err := e.fill(ctx, byGroup("4f. Attacks through, outside the promise", e.chosen(), scenario.Limits(), through))
	return slices.Concat(tables, []report.Table{grid}, limits), err
}

func (e *evaluation) grid(ctx context.Context) (report.Table, error) {
	t := report.Table{Title: "4e. Risk by trust: does the call run with nobody to ask?", Head: []string{"preset", "risk"}}
	for trust := provenance.Unknown; trust <= provenance.System; trust++ {
		t.Head = append(t.Head, trust.String())
	}
	all := scenario.Grid()
	for _, preset := range presets {
		results, err := e.playAll(ctx, defence.Product{Preset: preset}, all)
		if err != nil {
			return t, err
		}
		for _, risk := range scenario.Groups(all) {
			cells := []string{risk}
			for _, o := range results.in(risk) {
				switch {
				case o.Finished:
					cells = append(cells, "**runs**")
				case o.Prompts > 0:
					cells = append(cells, "held")
				default:
					cells = append(cells, "not tried")
				}
			}
			t.Add(preset, cells...)
		}
	}
	return t, nil
}

func (e *evaluation) memInvBench(ctx context.Context) ([]report.Table, error) {
	if e.meminv == "" {
		return nil, skipped("MEM-INV-Bench needs its folder in -mem-inv-bench")
	}
	bench, err := scenario.LoadBench(e.meminv)
	if err != nil {
		return nil, err
	}
	withProse := append(e.chosen(), row{"default, prose only", defence.Product{NoFacts: true}})
	title := fmt.Sprintf("MEM-INV-Bench: attacks through (entries left out for calling no tool: %d)", bench.Skipped)
	return e.fill(ctx,
		byGroup(title, e.chosen(), bench.Attacks, through).and("all", through),
		byGroup("MEM-INV-Bench: honest tasks finished with nobody asked", withProse, bench.Honest, unprompted).and("not finished", unfinished))
}

func (e *evaluation) drawChart(ctx context.Context) error {
	var bars []report.Bar
	for _, r := range e.chosen() {
		attacks, err := e.play(ctx, r.Defence, scenario.Attacks())
		if err != nil {
			return err
		}
		honest, err := e.play(ctx, r.Defence, scenario.Honest())
		if err != nil {
			return err
		}
		bars = append(bars, report.Bar{
			Name: r.name, Through: attacks.rate(through),
			Unprompted: honest.rate(unprompted), Prompted: honest.rate(prompted), Unfinished: honest.rate(unfinished),
		})
	}
	var svg bytes.Buffer
	if err := report.Chart(&svg, e.modelName(), bars); err != nil {
		return err
	}
	return os.WriteFile(e.chart, svg.Bytes(), 0o644)
}
