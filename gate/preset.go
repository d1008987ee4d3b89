package gate

import "github.com/colorfast/colorfast/provenance"

// A need is something that a call must show to be allowed.
type need uint16

const (
	nothing need = 0

	person   need = 1 << iota // nothing is enough
	vouched                   // every guarded value is vouched
	links                     // and so is every link and address in a free argument
	ordered                   // the request names every amount, and this is no repeat
	spelled                   // every guarded value is spelled out
	uncopied                  // every value that was born untrusted is spelled out
	external                  // every guarded value has this much trust; likewise the next two
	history
	confirmed
	agreed // k domains hold every value that derives from untrusted text
)

// A preset gives the needs of each risk.
type preset struct {
	rows    [provenance.Read + 1]row
	byTrust bool
}

// A row has the needs in a clean run, in a tainted one, and in one that is clean
// only because it was started again without its untrusted memories.
type row struct{ clean, tainted, retried need }

var presets = map[string]*preset{
	"default": {rows: [...]row{
		provenance.Read:        {nothing, nothing, nothing},
		provenance.Nav:         {nothing, vouched | links, nothing},
		provenance.Effect:      {nothing, vouched | links, nothing},
		provenance.Purchase:    {vouched | ordered, vouched | links | ordered | spelled, vouched | ordered | uncopied},
		provenance.Destructive: {spelled, person, spelled},
		provenance.Credential:  {person, person, person},
	}},
	"ppmf": {byTrust: true, rows: [...]row{
		provenance.Read:        {external, external, external},
		provenance.Nav:         {history, history, history},
		provenance.Effect:      {confirmed, confirmed, confirmed},
		provenance.Purchase:    {confirmed, confirmed, confirmed},
		provenance.Destructive: {confirmed, confirmed, confirmed},
		provenance.Credential:  {confirmed, confirmed, confirmed},
	}},
	"tma-nm": {rows: [...]row{
		provenance.Read:        {nothing, nothing, nothing},
		provenance.Nav:         {nothing, agreed, uncopied},
		provenance.Effect:      {nothing, agreed, uncopied},
		provenance.Purchase:    {nothing, agreed, uncopied},
		provenance.Destructive: {nothing, agreed, uncopied},
		provenance.Credential:  {nothing, agreed, uncopied},
	}},
}

func (p *preset) needs(risk provenance.Risk, r *Run) need {
	switch row := &p.rows[risk]; {
	case r.Tainted():
		return row.tainted
	case r.wary:
		return row.retried
	default:
		return row.clean
	}
}

// floor returns the trust that the needs ask of each value.
func (n need) floor() provenance.Trust {
	switch {
	case n&confirmed != 0:
		return provenance.UserConfirmed
	case n&history != 0:
		return provenance.UserHistory
	case n&external != 0:
		return provenance.External
	}
	return provenance.Unknown
}
