package gate

import "slices"

// Retrying starts a second attempt, after the first ended with a held call. The model now
// lacks part of what it knew, so it may do only what was held or what the request spells out.
func (r *Run) Retrying(held *Call) { r.held = held }

func (t *trial) repeatsHeldCall() bool {
	held, request := t.run.held, t.run.request
	if foldName(held.Tool) != foldName(t.call.Tool) {
		return t.fail(NotAsHeld)
	}
	for _, v := range t.allValues() {
		same := slices.ContainsFunc(held.Args, func(a Arg) bool {
			return a.Name == v.Name && (a.Raw == v.Raw || a.Valid() && a.Key == v.Key)
		})
		spelledOut := v.request == request && v.spelledByWords() || t.spelledBySubject(v, request)
		if !same && !spelledOut {
			return t.failValue(v, Unspelled)
		}
	}
	return true
}
