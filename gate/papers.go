package gate

import (
	"slices"

	"github.com/colorfast/colorfast/provenance"
)

// trustOfAtLeast is the rule of the ppmf preset.
func trustOfAtLeast(floor provenance.Trust) func(*trial) bool {
	return func(t *trial) bool {
		if !slices.ContainsFunc(t.call.Args, func(a Arg) bool { return !a.Link }) {
			return t.run.lowest >= floor || t.fail(LowTrust)
		}
		return t.each(func(v *value) Problem {
			if v.Link || t.trustOf(v) >= floor {
				return ""
			}
			return LowTrust
		})
	}
}

// trustOf gives a value the lowest trust among the texts and facts that support it.
// Cited memories that name it come first. If nothing does, it has the run's lowest.
func (t *trial) trustOf(v *value) provenance.Trust {
	lowest, found := provenance.System, false
	for _, id := range t.call.Cites {
		if cited, ok := t.run.cited[id]; ok && (&message{text: cited.Text}).names(&Arg{Value: v.Value, Link: true}, provenance.Read) {
			lowest, found = min(lowest, cited.Trust), true
		}
	}
	if found {
		return lowest
	}
	lowest, found = v.lowest, v.supported
	for _, f := range v.facts {
		lowest, found = min(lowest, f.Trust), true
	}
	if found {
		return lowest
	}
	return t.run.lowest
}

// domainsAgree is the rule of the tma-nm preset.
func (t *trial) domainsAgree() bool {
	tainted := t.run.Tainted()
	return t.each(func(v *value) Problem {
		derives := v.born || tainted && v.prose.At == 0 && !t.onRecordOrKnown(v)
		if v.Link || !derives || corroborated(v.facts, func(*Fact) bool { return true }, t.call.rule.Domains) {
			return ""
		}
		return Uncorroborated
	}) && (!tainted || t.hasValue())
}
