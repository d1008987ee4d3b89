package gate

import (
	"slices"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// vouchedByTrusted reports whether the user, a fact, the policy or trusted prose vouches for a value.
func (t *trial) vouchedByTrusted(v *value) bool {
	byProse := v.prose.At != 0 && !v.born && v.Kind != provenance.Text
	return v.request != nil || byProse || t.onRecordOrKnown(v) || t.markSuits(v)
}

func (t *trial) onRecordOrKnown(v *value) bool { return len(v.facts) > 0 || t.gate.knows(&v.Value) }

func (t *trial) vouched(v *value) bool { return t.vouchedByTrusted(v) || t.led(v) }

// checkedAsMoney reports whether a value is left to the checks of a purchase's amount and currency.
func (t *trial) checkedAsMoney(v *value) bool {
	return t.call.Risk == provenance.Purchase && (v.Kind == provenance.Currency || t.onAllowance && v.isAmount())
}

func (t *trial) hasValue() bool {
	return slices.ContainsFunc(t.call.Args, func(a Arg) bool { return !a.Link }) || t.fail(NoValue)
}

func (t *trial) valuesVouched() bool {
	return t.each(func(v *value) Problem {
		switch {
		case v.Link:
			return ""
		case !v.Valid():
			return malformed(v)
		case t.checkedAsMoney(v), t.vouched(v):
			return ""
		}
		return t.whyUnvouched(v, Unvouched)
	})
}

func (t *trial) linksVouched() bool {
	return t.each(func(v *value) Problem {
		if !v.Link || t.vouched(v) {
			return ""
		}
		return t.whyUnvouched(v, UnvouchedLink)
	})
}

func malformed(v *value) Problem {
	if _, ok := choicesOf(v.Kind); ok {
		return NotAChoice
	}
	return Malformed
}

func (t *trial) whyUnvouched(v *value, otherwise Problem) Problem {
	switch {
	case v.contested:
		return Contested
	case v.followed:
		return TooManyLinks
	case t.run.doubted[v.Fold] != "":
		return NotBelieved
	}
	return otherwise
}

// noneCopied holds a value that untrusted text named first, however the user then repeated it.
func (t *trial) noneCopied() bool {
	return t.each(func(v *value) Problem {
		switch {
		case t.checkedAsMoney(v), t.onRecordOrKnown(v):
			return ""
		case v.contested && v.request == nil:
			return Contested
		case v.Kind == provenance.Text && (v.Trivial() || v.PlainWords()):
			return ""
		case (v.born || t.holdsCopied(v)) && !t.led(v):
			return t.whyUnvouched(v, Copied)
		}
		return ""
	})
}

// maxParts is how many of a text's identifiers are looked up. Any more count as unvouched.
const maxParts = 256

// holdsCopied reports whether a phrase, or a value that cannot be read, has a copied identifier inside.
func (t *trial) holdsCopied(v *value) bool {
	if v.Token() || v.isAmount() {
		return false
	}
	parts := prose.Parts(v.Raw)
	return len(parts) > maxParts || slices.ContainsFunc(parts, func(part prose.Value) bool {
		inner := t.gather(&Arg{Value: part, Link: true})
		return inner.born && !t.onRecordOrKnown(inner)
	})
}
