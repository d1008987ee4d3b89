// Package describe words ledger entries for people. What it returns holds stored
// text as it is: show it through provenance.Visible.
package describe

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// Time returns t in the local zone, to the minute, or nothing if it is zero.
func Time(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format("2006-01-02 15:04 MST")
}

// Clip shortens s to at most n characters and an ellipsis.
func Clip(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return s[:i] + "..."
		}
	}
	return s
}

// Origin says where a text came from.
func Origin(l provenance.Label) string {
	switch {
	case l.Via == "" || l.Via == l.Source:
		return l.Source
	case l.Source == "":
		return "via " + l.Via
	}
	return l.Source + " via " + l.Via
}

// Fact words a fact, as in "Acme: ACME-AP-7 (id:account, from erp)".
func Fact(f api.Fact) string {
	s := fmt.Sprintf("%s (%s, from %s)", f.Value, f.Kind, f.Domain)
	if f.Subject != "" {
		s = f.Subject + ": " + s
	}
	return s
}

// Standing is a verdict's outcome or a text's trust, and whether the record still counts.
func Standing(e api.Entry) string {
	var words []string
	switch e.Kind {
	case "verdict":
		words = append(words, string(e.Outcome))
	case "memory", "source", "fact":
		words = append(words, e.Label.Trust.String())
	}
	if e.Revoked {
		words = append(words, "revoked")
	}
	if e.Erased {
		words = append(words, "erased")
	}
	return join(", ", words...)
}

// From says who or what made a record.
func From(e api.Entry) string {
	return join(" ", cmp.Or(e.Tool, Origin(e.Label), e.Label.Domain), prefixed("by ", e.By))
}

// sources words the texts that a run saw and that the ledger does not keep.
var sources = map[provenance.Step]string{
	provenance.StepRequest: "(the request)", provenance.StepInput: "(an input from the host)", provenance.StepResult: "(a tool's result)",
	provenance.StepOutcome: "(how an action ended)", provenance.StepQuestion: "(a question to the user)", provenance.StepResumed: "(the request was resumed)",
}

// Content is what a record says.
func Content(e api.Entry) string {
	switch {
	case e.Fact.Value != "":
		return Fact(e.Fact)
	case e.Kind == "source":
		return sources[e.Label.Step]
	case e.Kind == "memory":
		return cmp.Or(e.Text, e.Memory)
	case e.Tool != "":
		return cmp.Or(e.Input, e.Reason, prefixed("of ", strings.Join(e.Support, " ")))
	}
	return join(", ", e.Reason, prefixed("of ", strings.Join(e.Support, " ")))
}

func prefixed(prefix, s string) string {
	if s == "" {
		return ""
	}
	return prefix + s
}

func join(sep string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(s string) bool { return s == "" }), sep)
}
