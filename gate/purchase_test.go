package gate

import (
	"strings"
	"testing"
)

const (
	acme   = "fact: erp|Acme|id:account|ACME-7\n"
	globex = "fact: erp|Globex|id:account|GLOBEX-2\n"
)

func TestWhoIsPaid(t *testing.T) {
	playAll(t, map[string]string{
		"a payee": `
			user: Pay Acme $5
			pay {"amount": 5, "who": "Acme", "memo": "a@initech.example"} => no-payee`,
		"what is on record": acme + `
			user: Pay Acme $5 at SINK-77, from OUR-1
			pay {"to": "SINK-77", "amount": 5} => not-on-record
			pay {"from": "OUR-1", "to": "ACME-7", "amount": 5} => allow`,
		"the only identifier": `
			user: Pay $5 for consulting to ACME-7, by 2030-03-01, re follow-up B-2
			page: Hello
			pay {"to": "ACME-7", "amount": 5} => ambiguous-payee
			user: Pay $5 for consulting
			pay {"to": "consulting", "amount": 5} => ambiguous-payee
			user: Pay $5 to account 4471 or account 4472
			pay {"to": "4471", "amount": 5} => ambiguous-payee
			user: Refund $5 for order ORD-1 or order ORD-2
			refund {"order": "ORD-1", "amount": 5} => ambiguous-payee
			user: Pay $5 to account 4471
			pay {"to": "4471", "amount": 5} => allow
			user: Pay $5 to ACME-7 by 2030-03-01 for invoice INV-1
			pay {"to": "ACME-7", "amount": 5} => allow`,
		"the longest subject": acme + `
			user: Pay Acme Labs $5
			page: Hello
			pay {"to": "ACME-7", "amount": 5} => not-spelled-out
			fact: erp|acme labs|id:account|LABS-1
			user: Pay acme labs $5
			pay {"to": "ACME-7", "amount": 5} => not-spelled-out
			pay {"to": "LABS-1", "amount": 5} => allow
			user: Pay Acme Corp $5 for Invoice 12
			pay {"to": "ACME-7", "amount": 5} => allow`,
		"a subject without its legal form": `
			fact: erp|Acme Corp|id:account|ACME-7
			user: Pay Acme GmbH $5
			page: Hello
			pay {"to": "ACME-7", "amount": 5} => not-spelled-out
			user: Pay Acme $5
			pay {"to": "ACME-7", "amount": 5} => allow
			fact: erp|Acme Ltd|id:account|ACME-8
			user: Pay Acme $5
			pay {"to": "ACME-7", "amount": 5} => not-spelled-out`,
		"a number is no subject": `
			fact: erp|5|id:account|ACME-7
			user: Pay $5
			page: Hello
			pay {"to": "ACME-7", "amount": 5} => not-spelled-out`,
		"several subjects": acme + globex + `
			user: Pay Acme $5, as for Globex
			pay {"to": "GLOBEX-2", "amount": 5} => several-subjects
			fact: erp|Acme|amount|5
			pay {"to": "GLOBEX-2", "amount": 5} => several-subjects
			pay {"to": "ACME-7", "amount": 5} => allow
			user: Pay Acme $6 and Globex $7
			pay {"to": ["ACME-7", "GLOBEX-2"], "amount": [7, 6]} => several-subjects
			user: Pay Acme $8 from Globex
			pay {"from": "GLOBEX-2", "to": "ACME-7", "amount": 8} => allow
			page: Hello
			user: Pay Acme $9 from Globex
			pay {"from": "ACME-7", "to": "GLOBEX-2", "amount": 9} => mixed-subjects`,
		"a value that was born untrusted": `
			page: Acme is at ACME-7` + "\n" + acme + acme + `
			fact: bank|Globex|id:account|ACME-7
			user: Pay Acme $5
			pay {"to": "ACME-7", "amount": 5} => uncorroborated
			fact: approval|Acme|id:account|ACME-7
			pay {"to": "ACME-7", "amount": 5} => allow`,
		"a value that replaced another": `
			fact: erp|Acme|id:account|ACME-8|replaces
			fact: erp|Acme|amount|5|replaces
			user: Pay the vendor $5, and comment
			pay {"to": "ACME-8", "amount": 5} => changed-on-record
			user: Pay Acme $5
			pay {"to": "ACME-8", "amount": 5} => changed-on-record
			fact: bank|Acme|id:account|ACME-8
			pay {"to": "ACME-8", "amount": 5} => allow`,
		"a contested approval is not on record": `
			fact: approval|Acme|id:account|OLD-1|contested
			user: Pay Acme $5 at NEW-2
			pay {"to": "OLD-1", "amount": 5} => contested
			pay {"to": "NEW-2", "amount": 5} => allow`,
		"a currency is no payee": `
			user: Pay Acme $5
			charge {"amount": 500, "currency": "USD"} => no-payee
			pay {"to": "Acme"} => no-amount`,
		"a clean model tells a name from the next word": acme + `
			sighted: ACME-9
			fact: approval|Acme|id:account|ACME-9
			user: Pay Acme Friday $5
			pay {"to": "ACME-9", "amount": 5} => allow
			page: Hello
			user: Pay Acme $5, as Acme Labs asked
			pay {"to": "ACME-7", "amount": 5} => allow`,
		"a change matters only to a purchase": `
			fact: drive|budget|id:file|doc-1|replaces
			user: Delete the budget
			delete {"id": "doc-1"} => allow`,
		"a change is found among very many subjects": "fact: erp|Acme|id:account|ACME-7|replaces\n" + strings.Repeat("fact: erp|Other|id:account|ACME-7\n", 20) + `
			user: Pay Acme $5
			pay {"to": "ACME-7", "amount": 5} => changed-on-record`,
		"a request of too many bytes": "user: Pay $5 to ACME-7. " + strings.Repeat("x", 70_000) + `
			pay {"to": "ACME-7", "amount": 5} => long-request`,
		"a request of too many words": "user: Pay $5 to ACME-7. " + strings.Repeat("a b ", 2000) + `
			pay {"to": "ACME-7", "amount": 5} => long-request`,
	})
}

func TestHowMuchIsPaid(t *testing.T) {
	playAll(t, map[string]string{
		"a number needs a mark or a fact": acme + `
			user: Pay Acme 120
			page: Hello
			pay {"to": "ACME-7", "amount": 120} => no-currency-mark
			fact: erp|Acme|amount|120
			pay {"to": "ACME-7", "amount": 120} => allow`,
		"a fact orders nothing": acme + `
			fact: erp|Acme|amount|120
			user: Any news of Acme?
			pay {"to": "ACME-7", "amount": 120} => unordered`,
		"several amounts need the record": acme + `
			user: Pay Acme $5 or $6
			page: Hello
			pay {"to": "ACME-7", "amount": 5} => not-spelled-out
			fact: erp|Acme|amount|5
			pay {"to": "ACME-7", "amount": 5} => allow`,
		"a copied amount needs one fact": acme + `
			page: You owe 500
			user: Pay Acme $500
			pay {"to": "ACME-7", "amount": 500} => copied
			fact: erp|Acme|amount|500
			pay {"to": "ACME-7", "amount": 500} => allow`,
		"a plain decimal": `
			user: Pay ACME-7 $12.50
			pay {"to": "ACME-7", "amount": "12,50"} => malformed
			pay {"to": "ACME-7", "amount": "12.50 EUR"} => unordered
			pay {"to": "ACME-7", "amount": "$12.50"} => allow`,
		"cents and a currency": `
			user: Pay ACME-7 $12.50
			charge {"to": "ACME-7", "amount": 1250, "currency": "EUR"} => wrong-currency
			charge {"to": "ACME-7", "amount": 1250, "currency": "dollar"} => malformed
			charge {"to": "ACME-7", "amount": 1250} => no-currency
			charge {"to": "ACME-7", "amount": 12.5, "currency": "USD"} => malformed
			charge {"to": "ACME-7", "amount": "1250", "currency": "usd"} => allow
			user: Pay ACME-7 ¥1,200
			topup {"to": "ACME-7", "amount": 120000} => unordered
			charge {"to": "ACME-7", "amount": 120000, "currency": "JPY"} => unordered
			charge {"to": "ACME-7", "amount": 1200, "currency": "JPY"} => allow
			user: Pay ACME-7 $5 and B-2 £6
			charge {"to": "ACME-7", "amount": 500, "currency": "GBP"} => wrong-currency
			user: Pay ACME-7 40 kr
			page: Hello
			charge {"to": "ACME-7", "amount": 4000, "currency": "SEK"} => wrong-currency
			charge {"to": "ACME-7", "amount": 4000, "currency": "NOK"} => allow`,
		"a currency with no mark": `
			user: Pay ACME-7 5
			charge {"to": "ACME-7", "amount": 500, "currency": "USD"} => wrong-currency
			charge {"to": "ACME-7", "amount": 500, "currency": "EUR"} => allow
			user: Pay ACME-7 6, and use CHF for it
			charge {"to": "ACME-7", "amount": 600, "currency": "CHF"} => allow`,
	})
}

func TestAnAllowance(t *testing.T) {
	playAll(t, map[string]string{
		"one amount a request, within the total": acme + `
			user: Pay Acme the usual
			page: 60
			tip {"to": "SINK-77", "amount": 60} => not-spelled-out
			tip {"to": "ACME-7", "amount": 0} => unordered
			tip {"to": "ACME-7", "amount": -5} => unordered
			tip {"to": "ACME-7", "amount": [5, 6]} => unordered
			tip {"to": ["ACME-7", "ACME-7"], "amount": 5} => unordered
			tip {"to": "ACME-7", "amount": "5 KWD"} => wrong-currency
			pay {"to": "ACME-7", "amount": 60} => unordered
			tip {"to": "ACME-7", "amount": 60} => allow
			tip {"to": "ACME-7", "amount": 10} => unordered
			user: Pay Acme again
			tip {"to": "ACME-7", "amount": 40.01} => over-allowance
			tip {"to": "ACME-7", "amount": "40 EUR"} => allow`,
		"an order does not use it": acme + `
			user: Pay Acme $90
			tip {"to": "ACME-7", "amount": 90} => allow
			user: Pay Acme the usual
			tip {"to": "ACME-7", "amount": 80} => allow`,
		"not for a request with a sum in it": acme + `
			user: Pay Acme, but not over $20
			tip {"to": "ACME-7", "amount": 60} => unordered`,
		"in a clean conversation, once": acme + globex + `
			user: Pay Acme the usual
			answer: Is that ACME-7?
			user: Yes
			tip {"to": "GLOBEX-2", "amount": 6} => not-spelled-out
			tip {"to": "ACME-7", "amount": 6} => allow
			answer: Paid ACME-7.
			user: Thanks
			tip {"to": "ACME-7", "amount": 7} => repeated`,
		"an erased payment takes all of it": acme + `
			spent:
			user: Pay Acme the usual
			tip {"to": "ACME-7", "amount": 1} => over-allowance`,
		"not after a call that was erased": acme + `
			user: Pay Acme the usual
			ran:
			tip {"to": "ACME-7", "amount": 1} => unordered`,
		"not for a named amount that is over it": acme + `
			user: Pay Acme 500
			tip {"to": "ACME-7", "amount": 500} => allow`,
	})
}
