package label

import (
	"github.com/colorfast/colorfast/adapter/internal/state"
	"github.com/colorfast/colorfast/internal/ledger"
	"github.com/colorfast/colorfast/provenance"
)

// WithdrawRecalled takes the untrusted memories that Begin showed out of the context, and returns
// their records. They no longer taint, but the values in them stay born untrusted.
func (c *Context) WithdrawRecalled(snap *state.Snapshot) (withdrawn []*ledger.Record) {
	c.lineage = nil
	for i := range c.Events {
		e := &c.Events[i]
		if e.Recalled && e.Untrusted(snap.Revocations) {
			e.Withdrawn = true
			e.Trust = min(e.Trust, provenance.External)
			withdrawn = append(withdrawn, e.Record)
		} else if e.Record != nil {
			c.lineage = append(c.lineage, e.Record)
		}
	}
	c.reindex(snap)
	return withdrawn
}
