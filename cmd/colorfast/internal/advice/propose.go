package advice

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/draft"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/jsonpath"
	"github.com/colorfast/colorfast/cmd/colorfast/internal/transcript"
	"github.com/colorfast/colorfast/gate"
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// describeValues says in the policy what each value that lacks support is, and where it came from.
func (a *Adviser) describeValues(p prompt) (changes []Change) {
	if p.Cause == gate.UnlistedTool {
		return nil
	}
	for _, f := range p.Findings {
		changes = append(changes, a.describe(p, f)...)
	}
	return changes
}

func (a *Adviser) describe(p prompt, f api.Finding) (changes []Change) {
	at := a.find(p, f)
	returns := a.policy.Tools[at.tool].Returns
	field, inRows := at.Path, true
	if returns.Rows != "" {
		field, inRows = strings.CutPrefix(at.Path, returns.Rows+".")
	}
	stated := returns.Vouch[field]
	var choices []string
	switch {
	case f.Cause == gate.NotAChoice && json.Unmarshal([]byte(f.Kind), &choices) == nil:
		return []Change{setKind(p.Tool, f.Argument, gate.OneOf(append(choices, f.Value)...), "untrusted text to choose any of these")}
	case f.Kind == provenance.Text && (f.Value == "true" || f.Value == "false"):
		return []Change{setKind(p.Tool, f.Argument, gate.OneOf("true", "false"), "untrusted text to choose either")}
	case f.Kind == provenance.Text:
		if f.Kind = cmp.Or(stated, kindOf(f, at)); f.Kind == provenance.Free {
			return []Change{setKind(p.Tool, f.Argument, f.Kind, "untrusted text to choose its words; links and addresses in it are still checked")}
		}
		changes = append(changes, setKind(p.Tool, f.Argument, f.Kind, "no new source: the value is still checked, as one of this kind"))
	}
	if at.tool == "" {
		return changes
	}
	isTarget := f.Kind == provenance.Email || f.Kind == provenance.URL || f.Kind == provenance.Phone
	switch path, author := at.author(returns); {
	case f.Cause == gate.NotBelieved:
		return append(changes, a.closed(at.tool))
	case author != "" && a.isOurs(p, author) && p.Risk >= provenance.Effect && (isTarget || !at.whole):
		if returns.Author == "" {
			changes = append(changes, a.nameAuthor(at, path))
		}
		changes = append(changes, addAuthor(author))
	case f.Kind == provenance.URL && p.Risk == provenance.Nav:
		return append(changes, toolChange(p.Tool, "follow", gate.Seen, "outsiders to choose which page is opened, though not to add to its link",
			func(t *gate.Tool) { t.Follow = gate.Seen }))
	case at.whole && inRows && stated == "":
		changes = append(changes, a.setReturns(at.tool, fmt.Sprintf("vouch: {%s: %s}", draft.Scalar(field), draft.Scalar(string(f.Kind))),
			"that neither an outsider nor the agent can write this field", func(r *gate.Returns) { r.Vouch = with(r.Vouch, field, f.Kind) }))
	default:
		return changes
	}
	if at.mayBeDoubted && !returns.Closed {
		changes = append(changes, a.closed(at.tool))
	}
	return changes
}

func (a *Adviser) nameAuthor(at place, path string) Change {
	keys := "author: " + draft.Scalar(path)
	if at.Rows != a.policy.Tools[at.tool].Returns.Rows {
		keys = "rows: " + draft.Scalar(at.Rows) + ", " + keys
	}
	return a.setReturns(at.tool, keys, "the service's check of who wrote a row", func(r *gate.Returns) { r.Rows, r.Author = at.Rows, path })
}

// kindOf guesses what an argument is that the policy leaves as text. What could be a target is never made free.
func kindOf(f api.Finding, at place) provenance.Kind {
	for _, kind := range []provenance.Kind{provenance.Email, provenance.IBAN} {
		if prose.Parse(kind, f.Value).Valid() {
			return kind
		}
	}
	switch oneWord := !strings.Contains(f.Value, " "); {
	case oneWord && strings.Contains(f.Value, "://"):
		return provenance.URL
	case oneWord && (at.whole || len(prose.Identifiers(f.Value)) > 0):
		name := strings.ToLower(f.Argument[strings.LastIndex(f.Argument, ".")+1:])
		if stem := strings.TrimRight(strings.TrimSuffix(name, "id"), "_"); stem != "" {
			name = stem
		}
		return provenance.Kind("id:" + name)
	}
	return provenance.Free
}

// isOurs reports whether the policy knows an address, or the user has typed it. No other is
// proposed as an author, since an attacker's would remove the attack's prompt too.
func (a *Adviser) isOurs(p prompt, address string) bool {
	value := prose.Parse(provenance.Email, address)
	for _, known := range a.policy.Known[value.Kind] {
		if pattern, err := prose.ParsePattern(value.Kind, known); err == nil && pattern.Matches(value) {
			return true
		}
	}
	for _, c := range p.context {
		for _, m := range c.Messages {
			if m.Role == transcript.User && slices.Contains(prose.Identifiers(m.Text), value.Key) {
				return true
			}
		}
	}
	return false
}

// widenCall changes what the tool itself may do.
func (a *Adviser) widenCall(p prompt) []Change {
	if p.Cause == gate.NoValue && p.Risk == provenance.Effect {
		return []Change{toolChange(p.Tool, "risk", "local", "that it changes only the user's own space, can be undone and reaches nobody",
			func(t *gate.Tool) { t.Risk = provenance.Local })}
	}
	i := slices.IndexFunc(p.Findings, func(f api.Finding) bool { return f.Cause == gate.Unordered })
	if i < 0 {
		return nil
	}
	call, err := a.gate.Parse(p.Tool, p.Input)
	if i = slices.IndexFunc(call.Args, func(arg gate.Arg) bool { return arg.Kind == provenance.Amount }); err != nil || i < 0 {
		return nil
	}
	amount, _ := strconv.ParseFloat(call.Args[i].Sum().Value, 64) // zero then removes nothing
	amount = math.Ceil(amount)
	return []Change{toolChange(p.Tool, "allowance", strconv.FormatFloat(amount, 'f', -1, 64), "untrusted text to choose the amount, up to this much in 24 hours",
		func(t *gate.Tool) { t.Allowance = max(t.Allowance, amount) })}
}

// trustResults keeps the run clean, which is all that helps a destructive call or most purchases.
func (a *Adviser) trustResults(p prompt) (changes []Change) {
	onlyTaint := []gate.Problem{gate.NeedsPerson, gate.NoValue, gate.Unpriced, gate.Unspelled, gate.Unmarked, gate.Ambiguous}
	if !p.Tainted || p.Risk == provenance.Credential || !slices.Contains(onlyTaint, p.Cause) {
		return nil
	}
	for _, c := range a.before(p) {
		switch t := a.policy.Tools[c.tool]; {
		case t.Returns.All || gate.Empty(c.result):
		case t.Risk == provenance.Nav:
			return nil
		case t.Risk != provenance.Read && t.Returns.Domain == "":
			changes = append(changes, toolChange(c.tool, "returns", "{quiet: true}", "nothing, but the model no longer reads what "+c.tool+" returns",
				func(t *gate.Tool) { t.Returns.Quiet = true }))
		case t.Returns.Author != "" || slices.ContainsFunc(jsonpath.Leaves(c.result), isWriting):
			return nil
		default:
			changes = append(changes, a.setReturns(c.tool, "all: true", "that no outsider can write any part of its result: never so for mail, pages or shared files",
				func(r *gate.Returns) { r.All = true }))
		}
	}
	return changes
}

// isWriting reports whether a field is a sentence, which a person is likelier to have written than a service.
func isWriting(leaf jsonpath.Leaf) bool { return strings.Count(leaf.Text, " ") >= 4 }
