package gate

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// mayUseAllowance reports whether the call has one amount above zero, for a request that
// has no sum of money in it and has paid nothing.
func (t *trial) mayUseAllowance() bool {
	request := t.run.request
	if t.call.rule.Allowance == 0 || t.gate.preset.paper || request.text == "" {
		return false
	}
	amounts := t.amounts()
	if len(amounts) != 1 || t.call.entries() != 1 || decimal(amounts[0].Sum().Value).Sign() <= 0 {
		return false
	}
	// The raw text, so that "not over $20" counts too.
	return !slices.ContainsFunc(prose.Amounts(request.raw), isMarked) &&
		!slices.ContainsFunc(t.acts(request.at), func(a act) bool { return a.Call == nil || a.Risk == provenance.Purchase })
}

func (t *trial) withinAllowance() bool {
	amount := t.amounts()[0]
	paid := amount.Sum()
	if code := prose.Parse(provenance.Currency, t.gate.code(paid)); paid.Currency != "" && !t.gate.knows(&code) {
		return t.failValue(amount, WrongCurrency)
	}
	spent, err := t.evidence.Spent(t.call.Tool)
	t.note(err)
	total := decimal(paid.Value)
	for _, s := range spent {
		total.Add(total, decimal(s))
	}
	limit := decimal(strconv.FormatFloat(t.call.rule.Allowance, 'f', -1, 64))
	if total.Cmp(limit) > 0 || slices.Contains(spent, "") {
		return t.failValue(amount, OverAllowance)
	}
	return t.allSpelledOut() && t.picksUnused(func(a act) bool { return a.Risk == provenance.Purchase })
}

// decimal reads a plain decimal exactly. Anything else is zero.
func decimal(text string) *big.Rat {
	if n, ok := new(big.Rat).SetString(text); ok {
		return n
	}
	return new(big.Rat)
}
