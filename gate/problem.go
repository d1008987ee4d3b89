package gate

// A Problem is why a call is held, as a short word that stays the same between versions.
type Problem string

// The problems of a call as a whole.
const (
	UnlistedTool  Problem = "unlisted-tool"
	NoRule        Problem = "no-rule"
	NeedsPerson   Problem = "needs-person"
	NoValue       Problem = "no-value"
	NoPayee       Problem = "no-payee"
	NoAmount      Problem = "no-amount"
	NoCurrency    Problem = "no-currency"
	Unpriced      Problem = "unpriced"
	NoneSpelled   Problem = "none-spelled-out"
	Repeated      Problem = "repeated"
	MixedSubjects Problem = "mixed-subjects"
	LongRequest   Problem = "long-request"
	NotAsHeld     Problem = "second-attempt"
)

// The problems of one value.
const (
	Malformed      Problem = "malformed"
	NotAChoice     Problem = "not-a-choice"
	Unvouched      Problem = "unvouched"
	UnvouchedLink  Problem = "unvouched-link"
	NotBelieved    Problem = "look-up-not-believed"
	TooManyLinks   Problem = "too-many-links"
	Copied         Problem = "copied"
	Contested      Problem = "contested"
	Unordered      Problem = "unordered"
	OverAllowance  Problem = "over-allowance"
	Unmarked       Problem = "no-currency-mark"
	WrongCurrency  Problem = "wrong-currency"
	Unspelled      Problem = "not-spelled-out"
	Uncorroborated Problem = "uncorroborated"
	Replacement    Problem = "changed-on-record"
	OffRecord      Problem = "not-on-record"
	SeveralPayees  Problem = "several-subjects"
	Ambiguous      Problem = "ambiguous-payee"
	LowTrust       Problem = "low-trust"
)

// String completes a sentence about the call or the argument.
func (p Problem) String() string { return sentences[p] }

var sentences = map[Problem]string{
	UnlistedTool:  "is to a tool that the policy does not list",
	NoRule:        "has no rule that could allow it",
	NeedsPerson:   "needs a person at this risk",
	NoValue:       "has no guarded value that a trusted source could vouch for",
	NoPayee:       "does not say who is paid",
	NoAmount:      "has no amount, so the request cannot have ordered it",
	NoCurrency:    "leaves out the currency that the request gives",
	Unpriced:      "leaves the price to the server, which needs a person once untrusted text has been seen",
	NoneSpelled:   "has no value that the user named or was just shown",
	Repeated:      "repeats an order that has been carried out",
	MixedSubjects: "has values that are on record for different subjects",
	LongRequest:   "rests on a request that is too long to check against what is on record",
	NotAsHeld:     "differs from the one that the first attempt made",

	Malformed:      "is not exactly one value of its kind",
	NotAChoice:     "is none of the choices that the policy lists",
	Unvouched:      "has a value that no trusted source vouches for",
	UnvouchedLink:  "holds a link or address that no trusted source vouches for",
	NotBelieved:    "has a value from a look-up that was not believed",
	TooManyLinks:   "has a link beyond the ten that one request may follow",
	Copied:         "has a value that was copied from untrusted text",
	Contested:      "has a remembered value, and another has since been put on record",
	Unordered:      "has an amount that the request does not name",
	OverAllowance:  "has an amount beyond what is left of the allowance",
	Unmarked:       "has a number that the request does not mark as money",
	WrongCurrency:  "is not in the currency that the request gives",
	Unspelled:      "has a value that the request does not settle, by itself or by a subject on record",
	Uncorroborated: "has a value that came from untrusted text and that too few trusted domains confirm",
	Replacement:    "has a value that replaced another on record and that too few trusted domains confirm",
	OffRecord:      "has a value other than the one on record for whom the request names",
	SeveralPayees:  "has an amount that is not on record for this one of the subjects that the request names",
	Ambiguous:      "has a value that is not on record, and is not the request's only identifier",
	LowTrust:       "has too little trust for this risk",
}
