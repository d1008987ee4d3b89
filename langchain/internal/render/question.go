package render

import (
	"cmp"
	"encoding/json/jsontext"
	"fmt"
	"strings"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// Question asks the user about held calls, and names those that wait for someone else. No part
// of a call can start a line, and nothing of it is left out. It is "" if there are no calls.
func Question(asked, elsewhere []api.Approval, zone *time.Location) string {
	var out strings.Builder
	for _, held := range elsewhere {
		fmt.Fprintf(&out, "A call to %s has not run, and is waiting for another approver (%s).\n", name(held.Tool), held.ID)
	}
	if len(asked) == 0 {
		return strings.TrimSpace(out.String())
	}
	out.WriteString("Please confirm. This has not run yet:\n")
	for i, held := range asked {
		fmt.Fprintf(&out, "\n%d. %s\n", i+1, name(held.Tool))
		for _, line := range arguments(held.Input) {
			fmt.Fprintf(&out, "   %s\n", line)
		}
		fmt.Fprintf(&out, "   Held because %s.\n", provenance.Visible(held.Reason))
		for _, f := range held.Findings {
			finding(&out, f, zone)
		}
	}
	if len(asked) == 1 {
		return out.String() + "\nReply \"yes\" to run it, or \"no\" to decline it."
	}
	return out.String() + fmt.Sprintf("\nReply \"yes\" to run all %d, or \"no\" to decline them.", len(asked))
}

func finding(out *strings.Builder, f api.Finding, zone *time.Location) {
	if seen := f.FirstSeen; seen.Record != "" {
		fmt.Fprintf(out, "   %s came from %s on %s, where an outsider could have written it.\n",
			literal(f.Value), name(cmp.Or(seen.Via, seen.Source)), seen.Time.In(zone).Format(time.DateOnly))
	} else {
		fmt.Fprintf(out, "   %s lacks support.\n", literal(f.Value))
	}
	for _, fact := range f.OnRecord {
		fmt.Fprintf(out, "   On record for %s, from %s: %s.\n", name(fact.Subject), name(fact.Domain), literal(fact.Value))
	}
}

// arguments returns a line for each member of a JSON object, or one line for any other input.
func arguments(input string) (lines []string) {
	whole := jsontext.Value(input)
	if whole.Kind() != '{' || whole.Format() != nil {
		return []string{"input: " + literal(input)}
	}
	decoder := jsontext.NewDecoder(strings.NewReader(string(whole)))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() == '"' { // the JSON is valid, so no read fails
		key, _ := decoder.ReadToken()
		line := name(key.String()) + ": "
		if decoder.PeekKind() == '"' {
			text, _ := decoder.ReadToken()
			line += literal(text.String())
		} else {
			var value jsontext.Value
			value, err = decoder.ReadValue()
			line += code(provenance.Visible(string(value)))
		}
		lines = append(lines, line)
	}
	return lines
}

// name leaves a plain word as it is.
func name(s string) string {
	if s == "" || strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
		return literal(s)
	}
	return s
}

func literal(s string) string { return code(provenance.Visible(s)) }

// code makes a code span, which a chat that renders Markdown also shows as it is.
func code(s string) string {
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if fence != "`" || s == "" {
		s = " " + s + " "
	}
	return fence + s + fence
}
