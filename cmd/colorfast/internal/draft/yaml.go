package draft

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/describe"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

const preface = `# A starting policy. As it stands it allows nothing: a credential call always asks a person.
# 1. Set each tool's risk. The guess beside it rests on names alone, and too low a risk lets calls through.
# 2. Check each argument's kind. Any value in a [list] passes, so take out those that an outsider must not choose.
# 3. Under "returns", keep only fields that neither outsiders nor the agent can write.
# 4. Try it on your logs with "colorfast policy check --against" and "colorfast replay".
`

// YAML returns the policy file, in printable ASCII.
func (d *Draft) YAML() (string, error) {
	if len(d.tools) == 0 {
		return "", errors.New("found no tool definition and no tool call to draft a policy from")
	}
	var b strings.Builder
	b.WriteString(preface + "tools:\n")
	for _, key := range slices.Sorted(maps.Keys(d.tools)) {
		d.tools[key].write(&b)
	}
	if _, err := gate.ParsePolicy([]byte(b.String())); err != nil {
		return "", fmt.Errorf("the draft does not load: %w", err)
	}
	return b.String(), nil
}

func (t *tool) write(b *strings.Builder) {
	var args strings.Builder
	var kinds []provenance.Kind
	for f := range t.args.leaves() {
		kind, note := f.guess(t.name)
		kinds = append(kinds, kind)
		written := Scalar(string(kind))
		// A payment's currency must match the request, which a list would not check.
		if len(f.choices) > 0 && !f.open && (t.defined || f.kinds == nil) && kind != provenance.Currency {
			written, note = list(f.choices), ""
		}
		fmt.Fprintf(&args, "      %s: %s%s\n", Scalar(strings.Join(f.path, ".")), written, comment(note))
	}
	seen := ""
	if t.calls > 0 {
		seen = fmt.Sprint("calls seen: ", t.calls)
	}
	fmt.Fprintf(b, "  %s:%s\n", Scalar(t.name), comment(seen))
	if text := strings.Join(strings.Fields(t.description), " "); text != "" {
		fmt.Fprintf(b, "    # It describes itself: %+q\n", describe.Clip(text, 90))
	}
	if len(t.hints) > 0 {
		fmt.Fprintf(b, "    # Its server claims: %s\n", strings.Join(t.hints, ", "))
	}
	fmt.Fprintf(b, "    risk: credential%s\n", comment(riskNotes[guessRisk(t.name, kinds)]))
	if args.Len() > 0 {
		b.WriteString("    args:\n" + args.String())
	}
	if returns := t.returns(); returns != "" {
		fmt.Fprintf(b, "    # returns: {%s}\n", returns)
	}
}

// returns proposes the result's identifiers as facts.
func (t *tool) returns() string {
	rows := t.result.rows()
	var vouch []string
	for f := range rows.leaves() {
		if kind, note := f.guess(t.name); strings.HasPrefix(string(kind), "id:") && note == "" {
			vouch = append(vouch, Scalar(strings.Join(f.path[len(rows.path):], "."))+": "+Scalar(string(kind)))
		}
	}
	if len(vouch) == 0 {
		return ""
	}
	text := "domain: NAME, "
	if len(rows.path) > 0 {
		text += "rows: " + Scalar(strings.Join(rows.path, ".")) + ", "
	}
	return text + "vouch: {" + strings.Join(vouch, ", ") + "}"
}

// rows finds the one list of objects that a result is an envelope for, or else is the result.
func (f *field) rows() *field {
	if f.list || f.children["id"] != nil {
		return f
	}
	var lists []*field
	for _, child := range f.children {
		if strings.HasSuffix(child.name, "_id") && len(f.path) == 0 && child.codes {
			return f
		}
		if rows := child.rows(); rows.list && len(rows.children) > 0 {
			lists = append(lists, rows)
		}
	}
	if len(lists) == 1 {
		return lists[0]
	}
	return f
}

func comment(text string) string {
	if text == "" {
		return ""
	}
	return "  # " + text
}

func list(choices []string) string {
	var written []string
	for _, choice := range choices {
		if choice != "true" && choice != "false" {
			choice = Scalar(choice)
		}
		written = append(written, choice)
	}
	return "[" + strings.Join(written, ", ") + "]"
}

var (
	bareWord = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	keyword  = regexp.MustCompile(`^(?i:null|true|false)$`)
)

// Scalar writes a name as YAML. Go's escapes are YAML's too.
func Scalar(s string) string {
	if bareWord.MatchString(s) && !keyword.MatchString(s) {
		return s
	}
	return strconv.QuoteToASCII(s)
}
