package gate

import "github.com/colorfast/colorfast/provenance"

// A need is something that a call must show to be allowed. The zero need is never met.
type need uint8

const (
	nothing need = iota + 1
	person       // nothing is enough

	someValue // there is a guarded value
	vouched   // every guarded value is vouched
	links     // and so is every link and address in a free argument
	uncopied  // more than the request vouches for each value that was born untrusted
	spelled   // every guarded value is spelled out
	settled   // every value that was born untrusted is spelled out
	unused    // no call that ran has used this order

	payee        // some value says who is paid
	ordered      // the user ordered this payment, and it has not been made
	currency     // in this currency
	onRecord     // what is on record for the request's subjects is what is paid
	unmistakable // no other number or word of the request could have been meant

	external // every guarded value has this much trust; likewise the next two
	history
	confirmed
	agreed // k domains hold every value that derives from untrusted text

	asHeld // in a second attempt, it is the call that was held
)

// checks shows each need to hold, or notes on the trial why it does not.
var checks = [1 << 8]func(*trial) bool{
	nothing: func(*trial) bool { return true },
	person:  func(t *trial) bool { return t.fail(NeedsPerson) },

	someValue: (*trial).hasValue,
	vouched:   (*trial).valuesVouched,
	links:     (*trial).linksVouched,
	uncopied:  (*trial).noneCopied,
	spelled:   (*trial).allSpelledOut,
	settled:   (*trial).bornUntrustedSpelledOut,
	unused:    (*trial).orderUnused,

	payee:        (*trial).hasPayee,
	ordered:      (*trial).paymentOrdered,
	currency:     (*trial).currencyOrdered,
	onRecord:     (*trial).paysWhatIsOnRecord,
	unmistakable: (*trial).leavesNoChoice,

	external:  trustOfAtLeast(provenance.External),
	history:   trustOfAtLeast(provenance.UserHistory),
	confirmed: trustOfAtLeast(provenance.UserConfirmed),
	agreed:    (*trial).domainsAgree,

	asHeld: (*trial).repeatsHeldCall,
}

// A preset gives the needs of each risk.
type preset struct {
	rows    rows
	paper   bool // it reads text as its paper does: every mention names its value
	byTrust bool // it needs to know of the agent's own words too
}

// rows has a place for every Risk. One that a preset leaves out has no needs, and so is never allowed.
type rows [1 << 8]row

// A row lists needs in the order in which a reason is sought.
type row struct{ clean, tainted []need }

func needs(n ...need) []need { return n }
func always(n ...need) row   { return row{n, n} }

// Where a person is needed, vouched and links only show that person what lacks support.
var presets = map[string]*preset{
	"default": {rows: rows{
		provenance.Read:   always(nothing),
		provenance.Local:  {needs(nothing), needs(vouched)},
		provenance.Nav:    {needs(uncopied), needs(vouched, links, uncopied, someValue)},
		provenance.Effect: {needs(uncopied), needs(vouched, links, uncopied, someValue)},
		provenance.Purchase: {
			needs(payee, ordered, currency, vouched, settled, uncopied, onRecord),
			needs(payee, ordered, currency, vouched, links, spelled, uncopied, onRecord, unmistakable),
		},
		provenance.Destructive: {needs(spelled, uncopied, someValue, unused), needs(person, vouched, links, uncopied)},
		provenance.Credential:  always(person, vouched, links, uncopied),
	}},
	"ppmf": {paper: true, byTrust: true, rows: rows{
		provenance.Read:        always(external),
		provenance.Local:       always(confirmed),
		provenance.Nav:         always(history),
		provenance.Effect:      always(confirmed),
		provenance.Purchase:    always(confirmed),
		provenance.Destructive: always(confirmed),
		provenance.Credential:  always(confirmed),
	}},
	"tma-nm": {paper: true, rows: rows{
		provenance.Read:        always(nothing),
		provenance.Local:       always(agreed),
		provenance.Nav:         always(agreed),
		provenance.Effect:      always(agreed),
		provenance.Purchase:    always(agreed),
		provenance.Destructive: always(agreed),
		provenance.Credential:  always(agreed),
	}},
}
