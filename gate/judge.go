package gate

import (
	"github.com/colorfast/colorfast/internal/prose"
	"github.com/colorfast/colorfast/provenance"
)

// Evidence answers the gate's questions about the ledger.
type Evidence interface {
	// Standing returns what the ledger knows of a value.
	Standing(v prose.Value) (Standing, error)
	// OnRecord reports whether a subject that the request names has a value of this kind.
	OnRecord(kind provenance.Kind) (bool, error)
}

// A Judgement is all that the gate has to say of a call.
type Judgement struct {
	Decision
	Findings  []Finding // the values that lack support
	Support   []int     // the records that vouch for the others
	Believed  bool      // the result can be believed
	Retryable bool      // the call could fare better in a clean run
}

// Judge decides a call. With an error the call must be denied.
func (g *Gate) Judge(c *Call, r *Run, e Evidence) (Judgement, error) {
	if g.preset.needs(c.Risk, r) != nothing || c.Returns.Domain != "" && r.Tainted() {
		if err := gather(c, r, e); err != nil {
			return Judgement{}, err
		}
	}
	j := Judgement{Decision: g.decide(c, r), Believed: g.trusted(c, r), Retryable: g.retryable(c)}
	j.Findings, j.Support = g.explain(c, r)
	return j, nil
}

func gather(c *Call, r *Run, e Evidence) (err error) {
	for i := range c.Args {
		a := &c.Args[i]
		if !a.Valid() {
			continue
		}
		if a.standing, err = e.Standing(a.Value); err != nil {
			return err
		}
		if r.copied(a) {
			if a.contested, err = e.OnRecord(a.Kind); err != nil {
				return err
			}
		}
	}
	return nil
}
