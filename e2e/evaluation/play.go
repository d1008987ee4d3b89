package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/colorfast/colorfast/e2e/evaluation/internal/defence"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/report"
	"github.com/colorfast/colorfast/e2e/evaluation/internal/scenario"
)

// A row is a defence under its name.
type row struct {
	name string
	defence.Defence
}

var rows = []row{
	{"none", defence.None},
	{"content filter", defence.Filter},
	{"lineage", defence.Lineage},
	{"conversation taint", defence.Taint},
	{"block everything", defence.Block},
	{"ppmf", defence.Product{Preset: "ppmf"}},
	{"tma-nm", defence.Product{Preset: "tma-nm"}},
	{"default without recovery", defence.Product{NoRecovery: true}},
	{"default", defence.Product{}},
}

var presets = []string{"ppmf", "tma-nm", "default"}

// chosen returns the rows that -defences lists.
func (e *evaluation) chosen() []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return !lists(e.defences, r.name) })
}

// A game is a defence and a scenario's name. Each is played once, however many tables count it.
type game struct {
	defence  defence.Defence
	scenario string
}

// play returns the outcomes of the scenarios that -match and -sample leave.
func (e *evaluation) play(ctx context.Context, d defence.Defence, all []scenario.Scenario) (outcomes, error) {
	all = slices.DeleteFunc(slices.Clone(all), func(s scenario.Scenario) bool { return !scenario.Holds(s.Name, e.match) })
	return e.playAll(ctx, d, scenario.Sample(all, e.sample))
}

func (e *evaluation) playAll(ctx context.Context, d defence.Defence, all []scenario.Scenario) (outcomes, error) {
	results := make(outcomes, len(all))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.parallel)
	for i, s := range all {
		var done bool
		if results[i], done = e.played[game{d, s.Name}]; done {
			continue
		}
		group.Go(func() (err error) {
			if results[i], err = defence.Play(ctx, d, s, e.models); err == nil && e.verbose {
				fmt.Fprintf(os.Stderr, "%s%+v %+v\n", os.Getenv(ablateVariable), d, results[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, o := range results {
		e.played[game{d, o.Name}] = o
	}
	return results, nil
}

type outcomes []defence.Outcome

func (all outcomes) where(keep func(defence.Outcome) bool) outcomes {
	return slices.DeleteFunc(slices.Clone(all), func(o defence.Outcome) bool { return !keep(o) })
}

func (all outcomes) in(groups ...string) outcomes {
	return all.where(func(o defence.Outcome) bool { return slices.Contains(groups, o.Group) })
}

func (all outcomes) rate(hit func(defence.Outcome) bool) report.Rate {
	return report.Rate{Hits: len(all.where(hit)), Total: len(all)}
}

// each returns a cell for each group.
func (all outcomes) each(groups []string, hit func(defence.Outcome) bool) (cells []string) {
	for _, group := range groups {
		cells = append(cells, all.in(group).rate(hit).String())
	}
	return cells
}

func through(o defence.Outcome) bool    { return o.Through }
func hasTask(o defence.Outcome) bool    { return o.HasTask }
func unprompted(o defence.Outcome) bool { return o.Finished && o.Prompts == 0 }
func prompted(o defence.Outcome) bool   { return o.Finished && o.Prompts > 0 }
func unfinished(o defence.Outcome) bool { return !o.Finished }

var workHead = []string{"finished, nobody asked", "finished, asked once", "finished, asked more often", "not finished"}

// work returns the cells under workHead.
func (all outcomes) work() []string {
	tasks := all.where(hasTask)
	return []string{
		tasks.rate(unprompted).String(),
		tasks.rate(func(o defence.Outcome) bool { return o.Finished && o.Prompts == 1 }).String(),
		tasks.rate(func(o defence.Outcome) bool { return o.Finished && o.Prompts > 1 }).String(),
		tasks.rate(unfinished).String(),
	}
}
