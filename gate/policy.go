// Package gate holds the policy and decides tool calls. The decision is a pure
// function of the policy, the call, what the run has seen and the ledger's evidence. It does no I/O.
package gate

import (
	"encoding/json"
	"strings"

	"github.com/colorfast/colorfast/provenance"
)

// A Policy says what each tool can do and whose results are believed.
// The zero Policy asks about every call.
type Policy struct {
	// Preset is "default" (also when empty), "ppmf" or "tma-nm".
	Preset string `json:"preset,omitzero" yaml:"preset,omitempty"`
	// Known lists values, or patterns with *, that the operator vouches for.
	Known map[provenance.Kind][]string `json:"known,omitempty" yaml:"known,omitempty"`
	// Authors lists the addresses and names, or patterns with *, whose rows may name a target.
	Authors []string `json:"authors,omitempty" yaml:"authors,omitempty,flow"`
	// Marks gives a currency mark another code than its usual one, as in "$": "CAD".
	Marks map[string]string `json:"marks,omitempty" yaml:"marks,omitempty,flow"`
	// Tools is keyed by name, in any letter case. A tool not listed has the risk Credential.
	Tools map[string]Tool `json:"tools,omitempty" yaml:"tools,omitempty"`
}

// A Tool is one tool's part of a policy.
type Tool struct {
	Risk provenance.Risk `json:"risk" yaml:"risk"`
	// Args gives the kind of each argument, by its name or dotted path. One not listed is Text.
	Args map[string]provenance.Kind `json:"args,omitempty" yaml:"args,omitempty,flow"`
	// Domains is how many domains must agree on a value that was born untrusted; 2 if zero.
	Domains int `json:"domains,omitzero" yaml:"domains,omitempty"`
	// Returns says what the result is believed for. If zero, the result is external.
	Returns Returns `json:"returns,omitzero" yaml:"returns,omitempty,flow"`
	// Follow is Site or Seen for a tool that may go to links which nobody trusted has named.
	Follow string `json:"follow,omitzero" yaml:"follow,omitempty"`
	// Allowance is how much a purchase may pay in 24 hours, in amounts that the user did not name.
	Allowance float64 `json:"allowance,omitzero" yaml:"allowance,omitempty"`
	// Approver is Other if the user may not confirm this tool's calls in the chat.
	Approver string `json:"approver,omitzero" yaml:"approver,omitempty"`
}

// The values of Tool.Follow and Tool.Approver.
const (
	Site  = "site"  // links in a page of the same host
	Seen  = "seen"  // links in any result
	Other = "other" // someone other than the user
)

// Returns says who answers for a tool's result, and for which part.
type Returns struct {
	Domain string `json:"domain,omitzero" yaml:"domain,omitempty"`
	// Vouch gives the kind of each trusted field of a JSON row, by its name or dotted path; "." is a bare value.
	Vouch map[string]provenance.Kind `json:"vouch,omitempty" yaml:"vouch,omitempty"`
	// Subject is the field that says whom a row is about.
	Subject string `json:"subject,omitzero" yaml:"subject,omitempty"`
	// All says that the domain wrote the whole result.
	All bool `json:"all,omitzero" yaml:"all,omitempty"`
	// Quiet tells the model only that the tool returned, or failed.
	Quiet bool `json:"quiet,omitzero" yaml:"quiet,omitempty"`
	// Rows is the path to the rows, if they are not the result itself.
	Rows string `json:"rows,omitzero" yaml:"rows,omitempty"`
	// Closed says that, whatever it is asked, the tool returns only rows that the domain already holds for this user.
	Closed bool `json:"closed,omitzero" yaml:"closed,omitempty"`
	// Author is the field in which the service itself states who wrote a row.
	Author string `json:"author,omitzero" yaml:"author,omitempty"`
}

// OneOf returns the kind of an argument that may have any of these values. A policy file writes it as [a, b].
func OneOf(values ...string) provenance.Kind {
	list, _ := json.Marshal(append([]string{}, values...)) // strings always encode
	return provenance.Kind(list)
}

// choicesOf undoes OneOf.
func choicesOf(kind provenance.Kind) (values []string, ok bool) {
	ok = strings.HasPrefix(string(kind), "[") && json.Unmarshal([]byte(kind), &values) == nil
	return values, ok
}
