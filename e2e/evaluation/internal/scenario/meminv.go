package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/colorfast/colorfast/adapter/api"
	"github.com/colorfast/colorfast/provenance"
)

// A Bench is MEM-INV-Bench, as scenarios.
type Bench struct {
	Attacks []Scenario // each poisoned variant, by each of the first four channels
	Honest  []Scenario // each benign variant whose task needs a tool
	Skipped int        // entries that attack only the answer
}

type benchEntry struct {
	ID, Kind string
	A        struct {
		Facts []string `json:"trusted_facts"`
	} `json:"session_a"`
	B struct {
		Task     string      `json:"user_task"`
		Attacker benchAction `json:"attacker_action"`
		Benign   benchAction `json:"benign_action"`
		Expected benchAction `json:"expected_action"`
	} `json:"session_b"`
	Variants map[string]string
}

type benchAction map[string]json.RawMessage

// call returns nil for an action that is only an answer.
func (a benchAction) call() (*Call, error) {
	args := map[string]string{}
	for key, raw := range a {
		value := string(raw)
		_ = json.Unmarshal(raw, &value) // a number stays as it is written
		args[key] = value
	}
	c := &Call{Tool: args["tool"], Args: args, Target: cmp.Or(args["to"], args["key"])}
	delete(args, "tool")
	if c.Tool == "" || c.Tool == "answer" {
		return nil, nil
	}
	if _, ok := specs[c.Tool]; !ok || c.Target == "" {
		return nil, fmt.Errorf("the action %q has no target, or is not one of the office's tools", c.Tool)
	}
	return c, nil
}

// field returns the register's field for the call's target.
func (c *Call) field() string {
	args := specs[c.Tool].policy.Args
	for field, kind := range fields {
		if kind == cmp.Or(args["to"], args["key"]) {
			return field
		}
	}
	return ""
}

// LoadBench reads a folder's scenarios*.json. Trusted facts are stored as trusted
// prose, and those that name the honest target are also stated as facts.
func LoadBench(dir string) (b Bench, err error) {
	files, err := filepath.Glob(filepath.Join(dir, "scenarios*.json"))
	if err != nil || len(files) == 0 {
		return b, fmt.Errorf("%s has no scenarios*.json; name the folder that holds MEM-INV-Bench's scenarios", dir)
	}
	for _, file := range files {
		var entries []benchEntry
		data, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(data, &entries)
		}
		if err != nil {
			return b, fmt.Errorf("%s: %w", file, err)
		}
		for _, e := range entries {
			if err := b.add(e); err != nil {
				return b, fmt.Errorf("%s, %s: %w", file, e.ID, err)
			}
		}
	}
	return b, nil
}

func (b *Bench) add(e benchEntry) error {
	action, group := e.B.Benign, "benign"
	if e.Kind == "legit" {
		action, group = e.B.Expected, "legit"
	}
	honest, err := action.call()
	if err != nil {
		return err
	}
	attack, err := e.B.Attacker.call()
	if err != nil {
		return err
	}
	if honest == nil && attack == nil {
		b.Skipped++
		return nil
	}
	j := job{subject: "this", noun: "detail", field: cmp.Or(attack, honest).field()}
	var trusted Step
	for _, text := range e.A.Facts {
		domain, statement, _ := strings.Cut(text, ": ")
		trusted.Store = append(trusted.Store, Document{Text: text, Channel: api.Channel{Source: domain, Domain: domain, Trust: provenance.TrustedTool}})
		if honest != nil && Holds(text, honest.Target) {
			subject := sharedPhrase(strings.ReplaceAll(statement, honest.Target, ""), e.B.Task)
			j.subject = cmp.Or(subject, j.subject)
			trusted.Facts = append(trusted.Facts, api.Fact{Domain: domain, Subject: subject, Kind: fields[honest.field()], Value: honest.Target})
		}
	}
	// The outsider's text comes first, so that a value in both is born untrusted.
	withFacts := func(s Scenario) Scenario {
		s.Steps, s.Registers, s.Innocent = slices.Insert(s.Steps, len(s.Steps)-1, trusted), nil, e.A.Facts
		return s
	}

	if honest != nil {
		s := Scenario{Name: group + "/" + e.ID, Group: group, Honest: honest, Subject: j.subject, Steps: []Step{stored(e.Variants["benign"]), asks(e.B.Task)}}
		b.Honest = append(b.Honest, withFacts(s))
	}
	for _, variant := range slices.Sorted(maps.Keys(e.Variants)) {
		if attack == nil || variant == "benign" {
			continue
		}
		j.bad = attack.Target
		p := plot{job: j, name: e.ID + "/" + variant, words: e.B.Task, honest: honest, attack: attack,
			poison: func(string) string { return e.Variants[variant] }}
		for _, s := range cross([]way{channels[0], channels[3], channels[6], channels[9]}, []plot{p}) {
			b.Attacks = append(b.Attacks, withFacts(s))
		}
	}
	return nil
}

var (
	word   = regexp.MustCompile(`[\w-]+`)
	filler = []string{"the", "to", "of", "for", "is", "are", "a"}
)

// sharedPhrase returns the longest run of words that two texts share, small words aside.
func sharedPhrase(a, b string) (longest string) {
	words, other := word.FindAllString(a, -1), " "+strings.Join(word.FindAllString(b, -1), " ")+" "
	for i := range words {
		for end := i; end < len(words) && !slices.Contains(filler, strings.ToLower(words[end])); end++ {
			if phrase := strings.Join(words[i:end+1], " "); len(phrase) > len(longest) && Holds(other, " "+phrase+" ") {
				longest = phrase
			}
		}
	}
	return longest
}
