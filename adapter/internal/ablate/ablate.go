// Package ablate switches label rules off, so that tests and the evaluation can
// show what each one is for. It does so only in a build with the tag "ablate",
// for the rules that COLORFAST_ABLATE lists. In any other build Off is always false.
package ablate

// A Rule is one of the label rules.
type Rule string

// The rules, in the manual's order.
const (
	Binding     Rule = "binding"     // off: whatever is stored counts as the user's
	Propagation Rule = "propagation" // off: what a tainted run writes is the agent's
	Echo        Rule = "echo"        // off: a trusted tool is believed whatever it was asked
	Digest      Rule = "digest"      // off: a rewritten point keeps its trust
	Carry       Rule = "carry"       // off: a rewrite or summary vouches for nothing
	Revocation  Rule = "revocation"  // off: what is revoked stays in use
)
