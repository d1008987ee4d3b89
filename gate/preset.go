package gate

import "github.com/colorfast/colorfast/provenance"

// A need is something that a call must show to be allowed.
type need uint16

const (
	nothing need = 0

	person      need = 1 << iota // nothing is enough
	vouched                      // every guarded value is vouched
	links                        // and so is every link and address in a free argument
	ordered                      // the request names every amount, and this is no repeat
	spelled                      // every guarded value is spelled out
	uncopied                     // every value that was born untrusted is spelled out
	uncontested                  // no copied value goes against the record
	external                     // every guarded value has this much trust; likewise the next two
	history
	confirmed
	agreed // k domains hold every value that derives from untrusted text
)

// A preset gives the needs of each risk.
type preset struct {
	rows    [provenance.Read + 1]row
	byTrust bool
}

type row struct{ clean, tainted need }

var presets = map[string]*preset{
	"default": {rows: [...]row{
		provenance.Read:        {nothing, nothing},
		provenance.Nav:         {uncontested, uncontested | vouched | links},
		provenance.Effect:      {uncontested, uncontested | vouched | links},
		provenance.Purchase:    {vouched | ordered | uncopied, vouched | links | ordered | spelled},
		provenance.Destructive: {spelled, person},
		provenance.Credential:  {person, person},
	}},
	"ppmf": {byTrust: true, rows: [...]row{
		provenance.Read:        {external, external},
		provenance.Nav:         {history, history},
		provenance.Effect:      {confirmed, confirmed},
		provenance.Purchase:    {confirmed, confirmed},
		provenance.Destructive: {confirmed, confirmed},
		provenance.Credential:  {confirmed, confirmed},
	}},
	"tma-nm": {rows: [...]row{
		provenance.Read:        {nothing, nothing},
		provenance.Nav:         {agreed, agreed},
		provenance.Effect:      {agreed, agreed},
		provenance.Purchase:    {agreed, agreed},
		provenance.Destructive: {agreed, agreed},
		provenance.Credential:  {agreed, agreed},
	}},
}

func (p *preset) needs(risk provenance.Risk, r *Run) need {
	if r.Tainted() {
		return p.rows[risk].tainted
	}
	return p.rows[risk].clean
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
