// Package draft writes a cautious starting policy from the calls in transcripts.
// It allows no call, trusts no result, vouches for no value and leaves no argument free.
package draft

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/provenance"
)

// Names past these limits are left out, which gives them the strictest rule.
const (
	maxName  = 80
	maxTools = 500
	maxArgs  = 50
)

const preface = `# A starting policy. As it stands it allows nothing: a credential call always asks a person.
# 1. Set each tool's risk. The guess beside it rests on names alone, and too low a risk lets calls through.
# 2. Check each argument's kind.
# 3. Add "returns" to the tools whose results only you can write, and try it with "colorfast replay".
`

// A Draft gathers what calls show about their tools.
type Draft struct {
	reader *gate.Gate       // has no rules, so it reads every argument as text
	tools  map[string]*tool // by folded name
}

type tool struct {
	name  string
	calls int
	args  map[string]*argument // by folded name
}

// New returns an empty draft.
func New() (*Draft, error) {
	reader, err := gate.New(gate.Policy{})
	return &Draft{reader: reader, tools: map[string]*tool{}}, err
}

// Add takes in a conversation's calls.
func (d *Draft) Add(c transcript.Conversation) {
	for _, m := range c.Messages {
		for _, call := range m.Calls {
			d.add(call)
		}
	}
}

func (d *Draft) add(call transcript.Call) {
	t := named(d.tools, call.Tool, maxTools, func() *tool { return &tool{name: call.Tool, args: map[string]*argument{}} })
	if t == nil {
		return
	}
	t.calls++
	parsed, _ := d.reader.Parse(call.Tool, call.Arguments) // a broken call has no Args, and teaches nothing
	for _, arg := range parsed.Args {
		if a := named(t.args, arg.Name, maxArgs, func() *argument { return newArgument(arg.Name) }); a != nil {
			a.see(arg.Raw)
		}
	}
}

// named finds or adds an entry by its name in any letter case. Past a limit it returns nil.
func named[T any](in map[string]*T, name string, limit int, create func() *T) *T {
	key := strings.ToLower(strings.ToUpper(name))
	if in[key] == nil && len(in) < limit && len(name) <= maxName && name != "" && name == strings.TrimSpace(name) {
		in[key] = create()
	}
	return in[key]
}

// YAML returns the policy file, in printable ASCII.
func (d *Draft) YAML() (string, error) {
	if len(d.tools) == 0 {
		return "", errors.New("the transcripts have no tool calls to draft a policy from")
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
	for _, key := range slices.Sorted(maps.Keys(t.args)) {
		a := t.args[key]
		kind, note := a.guess(t.name)
		kinds = append(kinds, kind)
		fmt.Fprintf(&args, "      %s: %s%s\n", scalar(a.name), scalar(string(kind)), note)
	}
	fmt.Fprintf(b, "  %s:  # calls seen: %d\n    risk: credential  # %s\n", scalar(t.name), t.calls, riskNotes[guessRisk(t.name, kinds)])
	if args.Len() > 0 {
		b.WriteString("    args:\n" + args.String())
	}
}

var (
	bareWord = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	keyword  = regexp.MustCompile(`^(?i:null|true|false)$`)
)

// scalar writes a name as YAML. Go's escapes are YAML's too.
func scalar(s string) string {
	if bareWord.MatchString(s) && !keyword.MatchString(s) {
		return s
	}
	return strconv.QuoteToASCII(s)
}
