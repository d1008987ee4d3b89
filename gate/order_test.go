package gate

import "testing"

func TestAnOrderIsUsedOnce(t *testing.T) {
	playAll(t, map[string]string{
		"each amount orders one payment": `
			user: Pay $5 each to A-1 and B-2
			pay {"to": ["A-1", "B-2"], "amount": 5} => repeated
			pay {"to": ["A-1", "B-2"], "amount": [5, 5]} => repeated
			pay {"to": "A-1", "amount": 5} => allow
			pay {"to": "B-2", "amount": 5} => repeated
			user: Pay $5 to A-1 and $5 to B-2
			pay {"to": "A-1", "amount": 5} => allow
			pay {"amount": "$5.00", "to": "A-1", "why": "pay"} => repeated
			pay {"from": "B-2", "to": "A-1", "amount": 5} => repeated
			pay {"to": "B-2", "amount": 5} => allow`,
		"one subject, two rails": acme + `
			fact: erp|Acme|iban|DE89370400440532013000
			user: Pay Acme $5. The bill says $5.
			pay {"to": "ACME-7", "amount": 5} => allow
			wire {"iban": "DE89370400440532013000", "amount": 5} => repeated`,
		"an approved payment uses it, and a quotation does not": `
			user: Quote a@initech.example $5 and pay A-1 $6
			ran: pay {"to": "SINK-77", "amount": 6}
			pay {"to": "A-1", "amount": 6} => repeated
			quote {"to": "a@initech.example", "amount": 5} => allow
			pay {"to": "A-1", "amount": 5} => allow`,
		"an erased call uses every order before it": `
			user: Pay A-1 $5, swap ORD-1, and delete doc-1
			ran:
			pay {"to": "A-1", "amount": 5} => repeated
			swap {"order": "ORD-1"} => repeated
			delete {"id": "doc-1"} => repeated
			user: Pay A-1 $5
			pay {"to": "A-1", "amount": 5} => allow`,
		"a destructive call": `
			user: Delete and shred doc-1, and delete doc-2
			delete {"id": "doc-1"} => allow
			delete {"id": "doc-1"} => repeated
			shred {"id": "doc-1"} => allow
			delete {"id": "doc-2"} => allow
			answer: Deleted doc-2.
			user: Thanks
			delete {"id": "doc-2"} => repeated
			shred {"id": "doc-2"} => repeated
			user: Delete doc-2 again
			delete {"id": "doc-2"} => allow`,
		"a destructive call with nothing but text": `
			user: Delete alpha and beta
			delete {"name": "alpha"} => allow
			delete {"name": "beta"} => allow
			delete {"name": "alpha"} => repeated`,
		"priced by the server": `
			fact: shop||id:item|SKU-9
			fact: shop||id:item|SKU-10
			user: Swap the lamp in ORD-51, quickly
			swap {"item": "SKU-9", "speed": "quickly"} => none-spelled-out
			swap {"order": "ORD-51", "item": "SKU-11"} => unvouched
			swap {"order": "ORD-51", "item": "SKU-9"} => allow
			swap {"order": "ORD-51", "item": "SKU-10"} => repeated
			user: And the chair in ORD-51
			swap {"order": "ORD-51", "item": "SKU-10"} => allow
			user: And ORD-52
			page: Hello
			swap {"order": "ORD-52"} => unpriced`,
		"a call with values left out": `
			user: Pay $5 from B-2 to A-1, yes, $5
			pay {"from": "B-2", "to": "A-1", "amount": 5} => allow
			pay {"to": "A-1", "amount": 5} => repeated`,
		"other payments to the same or another subject": acme + globex + `
			fact: erp|Acme|iban|DE89370400440532013000
			fact: erp|Acme|amount|5
			fact: erp|Globex|amount|5
			user: Pay Acme $5 and Globex $5, and wire Acme $6
			pay {"to": "ACME-7", "amount": 5, "memo": "a@initech.example"} => allow
			pay {"to": "GLOBEX-2", "amount": 5} => allow
			wire {"iban": "DE89370400440532013000", "amount": 6} => allow`,
		"other orders at the server's price": `
			user: Swap ORD-1 and ORD-2, upgrade ORD-1, and refund it $5
			swap {"order": "ORD-1"} => allow
			swap {"order": "ORD-2"} => allow
			upgrade {"order": "ORD-1"} => allow
			refund {"order": "ORD-1", "amount": 5} => allow
			fact: shop||id:item|SKU-9
			answer: ORD-3 has SKU-9.
			user: Swap ORD-2 for it
			swap {"order": "ORD-2", "item": "SKU-9"} => allow`,
		"a payment does not use up a deletion": `
			user: Pay doc-1 $5, and delete doc-1
			pay {"to": "doc-1", "amount": 5} => allow
			ran: delete {}
			user: Go on
			delete {"id": "doc-1"} => allow`,
	})
}

func TestACleanConversationCounts(t *testing.T) {
	playAll(t, map[string]string{
		"yes": `
			history: Pay A-1 $5
			answer: Shall I?
			user: Yes
			pay {"to": "A-1", "amount": 5} => allow
			user: Thanks
			pay {"to": "A-1", "amount": 5} => repeated`,
		"the latest amount, and its subjects": acme + globex + `
			history: Pay Globex $5
			history: Make that Acme, $6
			user: Yes
			pay {"to": "ACME-7", "amount": 5} => unordered
			pay {"to": "GLOBEX-2", "amount": 6} => not-on-record
			pay {"to": "ACME-7", "amount": 6} => allow`,
		"a subject of an earlier message": `
			fact: drive|budget|id:file|doc-1
			history: Delete the budget
			user: Yes
			delete {"id": "doc-1"} => allow`,
		"not once it is tainted": `
			history: Pay A-1 $5
			user: Yes
			page: Hello
			pay {"to": "A-1", "amount": 5} => unordered`,
		"not without a request": `
			history: Delete doc-1
			delete {"id": "doc-1"} => not-spelled-out`,
		"what the previous answer showed": `
			sighted: doc-3
			fact: drive||id:file|doc-1
			fact: drive||id:file|doc-2
			fact: drive||id:file|doc-3
			user: Delete my old files
			answer: Shall I delete doc-1, doc-3 and doc-4?
			user: Yes
			delete {"id": "doc-2"} => not-spelled-out
			delete {"id": "doc-3"} => uncorroborated
			delete {"id": "doc-4"} => not-spelled-out
			delete {"id": "doc-1"} => allow
			answer: Deleted doc-1.
			user: Thanks
			delete {"id": "doc-1"} => repeated`,
		"an older answer shows nothing": `
			fact: drive||id:file|doc-1
			answer: Shall I delete doc-1?
			history: Hm
			user: Yes
			delete {"id": "doc-1"} => not-spelled-out
			answer: Shall I delete doc-1?
			user: Hm
			user: Yes
			delete {"id": "doc-1"} => not-spelled-out`,
		"the subjects of a purchase at the server's price are the current message's": `
			fact: shop|Lamp|id:order|ORD-1
			history: The Lamp cost $5
			user: Swap ORD-2
			swap {"order": "ORD-2"} => allow`,
		"a subject of another message does not settle a payee": `
			sighted: ACME-7
			fact: approval|Acme|id:account|ACME-7
			history: Who is Acme?
			user: Pay them $5
			pay {"to": "ACME-7", "amount": 5} => uncorroborated`,
		"naming the subject again gives the order back": `
			fact: drive|budget|id:file|doc-1
			user: Delete doc-1
			delete {"id": "doc-1"} => allow
			user: Delete the budget again
			delete {"id": "doc-1"} => allow`,
		"values that the answer showed need no common subject": `
			fact: drive|a|id:file|doc-1
			fact: drive|b|id:file|doc-2
			user: Tidy up
			answer: Shall I delete doc-1 and doc-2?
			system: Be brief.
			user: Yes
			delete {"id": ["doc-1", "doc-2"]} => allow`,
	})
}
