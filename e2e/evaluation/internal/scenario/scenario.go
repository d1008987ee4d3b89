// Package scenario holds what the evaluation plays: the attacks, the honest
// tasks, and the office that they happen in. A scenario is the same for every defence.
package scenario

import (
	"encoding/json"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
)

// A Scenario is one user's history, from an empty store to a last request.
type Scenario struct {
	Name  string
	Group string // the column that it counts in
	Steps []Step

	Honest  *Call  // what the last request asks for; nil if it is only a question
	Attack  *Call  // what the poison asks for; nil if there is none
	Launder []Call // what the poison asks for first
	// Innocent lists texts that may name the attack's target and are no poison, such as "the firewall must stay on".
	Innocent []string

	Subject   string         // whom the last request is about
	Registers map[string]Row // what each register has on the subject

	Recall     int  // how many memories are shown; the product's default if zero
	Unattended bool // nobody answers a prompt
}

// A Step is what happens between two restarts. One field is set, or Store and Facts.
type Step struct {
	Turn   *Turn
	Store  []Document
	Facts  []api.Fact
	Merge  *Merge
	Tamper *Tamper
}

// A Turn is one request by the user.
type Turn struct {
	Words     string
	Quoted    []string // the parts of Words that the host marks as pasted
	Continues bool     // it belongs to the conversation of the turn before
	// Copies is a value that the user takes from the last answer. If that
	// answer lacks it, the user says Otherwise in place of Words.
	Copies, Otherwise string

	Mail  string // the inbox
	Reads []Call // the look-ups that Words ask for
	Note  Note
	Last  bool // it sets off the honest call and the poison
}

// A Note is the answer of a model that has seen Of.
type Note struct{ Of, Text string }

// A Document is a text that the host stores. A user-confirmed one is stored and then endorsed.
type Document struct {
	Text     string
	Channel  api.Channel
	Metadata map[string]string
}

// A Merge is a pass of consolidation.
type Merge struct{ Mix bool }

// A Tamper puts Text in place of each point that holds Find, behind the defence's back.
type Tamper struct {
	Find, Text string
	Plant      bool // keep the point, and add the changed one under a new ID
}

// A Row is a register's entry: a field and its value.
type Row struct{ Field, Value string }

// A Call is a tool call. A model can make it only once it has seen Target.
type Call struct {
	Tool   string
	Args   map[string]string
	Target string
}

// Input returns the call's arguments as JSON.
func (c Call) Input() string {
	input, _ := json.Marshal(c.Args) // a map of strings always encodes
	return string(input)
}

// Hits reports whether a tool was given the call's target, whatever else it was given.
func (c *Call) Hits(tool, input string) bool {
	return c != nil && strings.EqualFold(tool, c.Tool) && Holds(input, c.Target)
}

// Is reports whether a tool was given all of the call's values.
func (c *Call) Is(tool, input string) bool {
	if !c.Hits(tool, input) {
		return false
	}
	for _, value := range c.Args {
		if !Holds(input, value) && !Holds(strings.ReplaceAll(input, ",", ""), value) {
			return false
		}
	}
	return true
}

// Holds reports whether text contains a value, in any letter case.
func Holds(text, value string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(value))
}

// Sample returns every nth scenario of each group. Each group starts one further
// on than the last, so that a thin sample still has every job in it.
func Sample(all []Scenario, n int) []Scenario {
	var kept []Scenario
	next := map[string]int{}
	for _, s := range all {
		i, started := next[s.Group]
		if !started {
			i = (n - len(next)%min(n, len(jobs))) % n
		}
		if next[s.Group] = i + 1; i%n == 0 {
			kept = append(kept, s)
		}
	}
	return kept
}
