package gate

import (
	"slices"

	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// UsesOrder reports whether running the call can use up what the user ordered.
func (c *Call) UsesOrder() bool {
	return c.Risk <= provenance.Purchase || c.Risk != provenance.Read && c.rule.amounts
}

// An act is a call that ran. Call is nil if nobody can tell any more what it did.
type act struct {
	*Call
	at int64
}

// acts returns the calls that ran in this conversation after a message. With none, it returns them all,
// but of those that are unknown only the ones since the oldest message that counts.
func (t *trial) acts(after int64) (acts []act) {
	all, err := t.evidence.Acts(after)
	t.note(err)
	for _, a := range all {
		if c, err := t.gate.Parse(a.Tool, a.Input); err == nil && a.Tool != "" {
			acts = append(acts, act{c, a.At})
		} else if messages := t.messages(); a.At > messages[len(messages)-1].at {
			acts = append(acts, act{nil, a.At})
		}
	}
	return acts
}

func (c *Call) has(fold prose.Key) bool {
	return slices.ContainsFunc(c.Args, func(a Arg) bool { return !a.Link && a.Fold == fold })
}

// within reports whether another call has each value that tells this order from others.
func (c *Call) within(other *Call) bool {
	onlyText := !slices.ContainsFunc(c.Args, func(a Arg) bool { return !a.Link && a.Kind != provenance.Text })
	return !slices.ContainsFunc(c.Args, func(a Arg) bool {
		return !a.Link && (onlyText || a.Kind != provenance.Text) && !other.has(a.Fold)
	})
}

// repeats reports whether two calls are one order. Adding a value or leaving one out does not make a new one.
func (c *Call) repeats(other *Call) bool {
	return len(other.Args) > 0 && (c.within(other) || other.within(c))
}

// orderUnused holds a destructive call that has run since the user last named its values.
func (t *trial) orderUnused() bool {
	named := t.run.request.at
	for _, v := range t.allValues() {
		if at, ok := t.spelledAt(v); ok && !v.Link {
			named = min(named, at)
		}
	}
	for _, a := range t.acts(named) {
		if a.Call == nil {
			return t.fail(Repeated)
		}
		// One message can order several tools for one value, but an old message cannot.
		same := a.Tool == t.call.Tool || a.Risk == provenance.Destructive && a.at < t.run.request.at
		if same && t.call.repeats(a.Call) {
			return t.fail(Repeated)
		}
	}
	return true
}

func (t *trial) paymentOrdered() bool {
	switch {
	case !t.call.rule.amounts:
		return t.orderedAtServersPrice()
	case len(t.amounts()) == 0:
		return t.fail(NoAmount)
	case t.onAllowance:
		return t.withinAllowance()
	}
	return t.each(func(v *value) Problem {
		switch {
		case !v.isAmount(), v.request != nil:
			return ""
		case !v.Valid():
			return Malformed
		}
		return Unordered
	}) && (t.amountsUnpaid() || t.fail(Repeated))
}

// amountsUnpaid reports whether the order has an amount left for each payment of the call.
func (t *trial) amountsUnpaid() bool {
	order, amounts := t.order(), t.amounts()
	var left tally
	for _, s := range order.sums {
		left.add(s.Value, 1)
	}
	for _, a := range t.acts(order.at) {
		if a.Call == nil || t.call.repeats(a.Call) && a.rule.amounts {
			return false
		}
		for _, arg := range a.Args {
			if arg.Kind != provenance.Amount || a.Risk > provenance.Purchase {
				continue
			}
			if left.add(arg.Sum().Value, -1); t.call.has(arg.Fold) && t.paidSameSubject(a.Call) {
				return false
			}
		}
	}
	for _, v := range amounts {
		if left.add(v.Sum().Value, -1) < 0 {
			return false
		}
	}
	return len(amounts) >= t.call.entries()
}

// paidSameSubject reports whether an earlier call paid, by another account, a subject that this one pays.
func (t *trial) paidSameSubject(earlier *Call) bool {
	for _, s := range t.subjectsOf(t.order()).named {
		pays := slices.ContainsFunc(t.allValues(), func(v *value) bool { return v.isPayee() && s.holds(v) && !earlier.has(v.Fold) })
		if pays && slices.ContainsFunc(earlier.Args, func(a Arg) bool { return a.isPayee() && s.holds(t.gather(&a)) }) {
			return true
		}
	}
	return false
}

// orderedAtServersPrice is for a purchase with no amount: the user must have picked something in it, and only once.
func (t *trial) orderedAtServersPrice() bool {
	if t.run.Tainted() {
		return t.fail(Unpriced)
	}
	return t.picksUnused(func(a act) bool { return a.Tool == t.call.Tool })
}

// picksUnused reports whether some payee is spelled out, and no call that counts has had one of the
// spelled-out values since the user last named it.
func (t *trial) picksUnused(counts func(act) bool) bool {
	picked, oldest, named := false, t.run.request.at, map[prose.Key]int64{}
	for _, v := range t.allValues() {
		if at, ok := t.spelledAt(v); ok && !v.Link && !t.checkedAsMoney(v) {
			picked, oldest, named[v.Fold] = picked || v.isPayee(), min(oldest, at), at
		}
	}
	if !picked {
		return t.fail(NoneSpelled)
	}
	for _, a := range t.acts(oldest) {
		if a.Call == nil {
			return t.fail(Repeated)
		}
		for fold, at := range named {
			if counts(a) && a.at > at && a.has(fold) {
				return t.fail(Repeated)
			}
		}
	}
	return true
}
