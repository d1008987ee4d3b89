package gate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// codeOf returns a currency's code, or "" if the value is none.
func codeOf(v prose.Value) string {
	if !v.Valid() {
		return ""
	}
	return strings.ToUpper(v.Raw)
}

// code returns the one currency that an amount's mark suits.
func (g *Gate) code(s prose.Sum) string { return cmp.Or(g.marks[s.Mark], s.Currency) }

// amountOfCents reads minor units of a currency. With none named they are hundredths.
func amountOfCents(v prose.Value, code string) prose.Value {
	return prose.FromMinor(v, cmp.Or(code, "USD"))
}

// convertCents makes amounts of the call's cents, so that every later rule sees whole units.
func (c *Call) convertCents() {
	code := c.gate.currency
	for i := range c.Args {
		if a := &c.Args[i]; a.Kind == provenance.Currency {
			code = codeOf(a.Value)
		}
	}
	for i := range c.Args {
		if a := &c.Args[i]; a.Kind == provenance.Cents {
			a.minor, a.Value = a.Value, amountOfCents(a.Value, code)
		}
	}
}

// rowCurrency returns the currency that a row's trusted fields give, if any.
func (c *Call) rowCurrency(row gjson.Result) (code string) {
	for _, path := range c.rule.vouched {
		if c.Returns.Vouch[path] == provenance.Currency && path != "." {
			walk(row, path, 0, func(field gjson.Result) { code = cmp.Or(code, codeOf(prose.Parse(provenance.Currency, field.Str))) })
		}
	}
	return code
}

// orders reports whether a message has a wanted amount that an argument could be paying.
func (t *trial) orders(m *message, a *Arg, wanted func(prose.Sum) bool) bool {
	paid := a.Sum()
	for _, s := range m.index().sums {
		switch {
		case s.Value == "" || s.Value != paid.Value:
		case paid.Currency != "" && t.gate.code(paid) != t.gate.code(s):
		case a.minor.Valid() && t.gate.code(s) != "" && amountOfCents(a.minor, t.gate.code(s)).Key != a.Key: // 120000 is not ¥1,200
		case wanted(s):
			return true
		}
	}
	return false
}

func anySum(prose.Sum) bool { return true }

// markSuits reports whether a value is the currency of some amount in the request.
func (t *trial) markSuits(v *value) bool {
	return v.Kind == provenance.Currency && v.Valid() &&
		slices.ContainsFunc(t.order().index().sums, func(s prose.Sum) bool { return t.gate.code(s) == codeOf(v.Value) })
}

func (t *trial) currencyOrdered() bool {
	order := t.order().index()
	marked := slices.ContainsFunc(order.sums, isMarked)
	if marked && t.call.rule.currencies && !t.hasKind(provenance.Currency) {
		return t.fail(NoCurrency)
	}
	return t.each(func(v *value) Problem {
		switch {
		case v.Kind != provenance.Currency:
			return ""
		case !v.Valid():
			return Malformed
		case marked && t.markSuits(v) && t.amountsAreIn(codeOf(v.Value)):
			return ""
		case !marked && (v.request != nil || t.gate.knows(&v.Value)):
			return ""
		}
		return WrongCurrency
	})
}

func (t *trial) amountsAreIn(code string) bool {
	return !slices.ContainsFunc(t.amounts(), func(v *value) bool {
		return t.orders(t.order(), v.Arg, anySum) && !t.orders(t.order(), v.Arg, func(s prose.Sum) bool { return t.gate.code(s) == code })
	})
}
