package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// An Echo is what a call's own arguments name. Its result vouches for none of that.
type Echo struct {
	folds map[prose.Key]bool
	texts prose.FoldedTexts
}

func (c *Call) echo() *Echo {
	e := &Echo{folds: map[prose.Key]bool{}}
	texts := slices.Concat(c.Free, c.others)
	for _, a := range c.Args {
		texts = append(texts, a.Raw, a.minor.Raw)
		e.folds[a.Fold] = true
	}
	for _, text := range texts {
		// A tool may read "013" as 13.
		e.folds[prose.Parse(provenance.Text, strings.TrimLeft(text, "-0")).Fold] = true
		e.folds[prose.Parse(provenance.Text, text).Fold] = true
		for fold := range prose.Resemblances(text) {
			e.folds[fold] = true
		}
	}
	e.texts.Add(strings.Join(texts, "\n"))
	return e
}

// Has reports whether the arguments name the value with this Fold.
func (e *Echo) Has(fold prose.Key) bool { return e != nil && e.folds[fold] }

func (e *Echo) names(v prose.Value) bool {
	return e != nil && (e.folds[v.Fold] || v.Phrase() && e.texts.Resembles(v.Fold))
}

// believable reports whether the result can be believed: a domain answers for it, and untrusted
// text cannot have chosen what it says. If only an argument stands in the way, doubt says which.
func (t *trial) believable() (believed bool, doubt string) {
	returns := &t.call.Returns
	if returns.Domain == "" {
		return false, ""
	}
	if !t.run.Tainted() || returns.Closed {
		return true, ""
	}
	for _, text := range t.call.Free {
		v := prose.Parse(provenance.Text, text)
		if !v.Trivial() && !t.run.request.names(&Arg{Value: v}, provenance.Read) && !t.gate.knows(&v) {
			return false, "no trusted source vouches for its free text"
		}
	}
	for _, v := range t.allValues() {
		if !v.Trivial() && !t.vouchedByTrusted(v) {
			return false, fmt.Sprintf("no trusted source vouches for its argument %.100q", v.Name)
		}
	}
	return true, ""
}
