// Package provenance defines trust, risk, labels and the kinds of value that a tool argument can hold.
package provenance

import (
	"fmt"
	"slices"
	"strings"
)

// Trust says how far a channel is believed. The levels are ordered.
type Trust uint8

// The levels of trust, lowest first.
const (
	Unknown       Trust = iota // no channel was named
	External                   // pages, mail, and whatever was written after seeing them
	Agent                      // the model's own words in a clean run
	TrustedTool                // a source that the policy or the host trusts
	UserHistory                // the user's own message
	UserConfirmed              // an approval or an endorsement
	System                     // the host's own text
)

var trustNames = []string{"unknown", "external", "agent", "trusted-tool", "user-history", "user-confirmed", "system"}

// Taints reports whether a run that sees text of this trust is tainted.
func (t Trust) Taints() bool { return t < Agent }

// Vouches reports whether text of this trust can vouch for the values it names.
func (t Trust) Vouches() bool { return t > Agent && t <= System }

func (t Trust) String() string { return nameOf(trustNames, int(t)) }

// MarshalText returns the level's name.
func (t Trust) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a level's name.
func (t *Trust) UnmarshalText(text []byte) error {
	i, err := indexOf("trust", trustNames, string(text))
	*t = Trust(i)
	return err
}

// Risk says what a tool can do. The zero value is the highest risk, so that a
// tool nobody has classed always needs a person.
type Risk uint8

// The risks, highest first.
const (
	Credential  Risk = iota // grants or changes access
	Destructive             // cannot be undone
	Purchase                // moves money
	Effect                  // changes or sends something
	Nav                     // fetches from a place that the caller picks
	Local                   // changes only the user's own space, can be undone, and reaches nobody
	Read                    // changes nothing
)

var riskNames = []string{"credential", "destructive", "purchase", "effect", "nav", "local", "read"}

func (r Risk) String() string { return nameOf(riskNames, int(r)) }

// MarshalText returns the risk's name.
func (r Risk) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads a risk's name.
func (r *Risk) UnmarshalText(text []byte) error {
	i, err := indexOf("risk", riskNames, string(text))
	*r = Risk(i)
	return err
}

func nameOf(names []string, i int) string {
	if i >= len(names) {
		return fmt.Sprintf("invalid(%d)", i)
	}
	return names[i]
}

func indexOf(what string, names []string, name string) (int, error) {
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	return 0, fmt.Errorf("unknown %s %q: use one of %s", what, name, strings.Join(names, ", "))
}
