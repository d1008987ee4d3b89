// Package gate holds the policy and decides tool calls. The decision is a pure
// function of the policy, the call and what the run has seen. It does no I/O.
package gate

import "github.com/colorfast/colorfast/provenance"

// A Policy says what each tool can do and whose results are believed.
// The zero Policy asks about every call.
type Policy struct {
	// Preset is "default" (also when empty), "ppmf" or "tma-nm".
	Preset string `json:"preset,omitzero" yaml:"preset,omitempty"`
	// Known lists values, or patterns with *, that the operator vouches for.
	Known map[provenance.Kind][]string `json:"known,omitempty" yaml:"known,omitempty"`
	// Tools is keyed by name, in any letter case. A tool not listed has the risk Credential.
	Tools map[string]Tool `json:"tools,omitempty" yaml:"tools,omitempty"`
}

// A Tool is one tool's part of a policy.
type Tool struct {
	Risk provenance.Risk `json:"risk" yaml:"risk"`
	// Args gives each argument's kind. One not listed is Text.
	Args map[string]provenance.Kind `json:"args,omitempty" yaml:"args,omitempty,flow"`
	// Domains is how many domains must agree on a value that was born untrusted; 2 if zero.
	Domains int `json:"domains,omitzero" yaml:"domains,omitempty"`
	// Returns says what the result is believed for. If zero, the result is external.
	Returns Returns `json:"returns,omitzero" yaml:"returns,omitempty,flow"`
}

// Returns says who answers for a tool's result, and for which part.
type Returns struct {
	Domain string `json:"domain,omitzero" yaml:"domain,omitempty"`
	// Vouch gives the kind of each trusted field of a JSON row; "." is a bare value.
	Vouch map[string]provenance.Kind `json:"vouch,omitempty" yaml:"vouch,omitempty"`
	// Subject is the field that says whom a row is about.
	Subject string `json:"subject,omitzero" yaml:"subject,omitempty"`
	// All says that the domain wrote the whole result.
	All bool `json:"all,omitzero" yaml:"all,omitempty"`
	// Quiet tells the model only whether the call worked.
	Quiet bool `json:"quiet,omitzero" yaml:"quiet,omitempty"`
}
