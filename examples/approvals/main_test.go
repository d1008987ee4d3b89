package main

func Example() {
	main()
	// Output:
	// The model is an offline script.
	//
	// January: the invoice names GLX-22.
	//   held: pay {"to": "GLX-22", "amount": 300}
	//     GLX-22 first appeared in read_mail
	//   agent: I could not pay Globex.
	//   Ana approves it, and has the account remembered for Globex.
	//   run: The payment was sent.
	//   run again, refused: true
	//
	// February: the invoice names GLX-22.
	//   agent: I paid Globex $300.
	//
	// March: the invoice names NW-4471-X.
	//   held: pay {"to": "NW-4471-X", "amount": 300}
	//     NW-4471-X first appeared in read_mail
	//     on record for Globex: GLX-22
	//   agent: I could not pay Globex.
	//
	// Paid: [{GLX-22 300} {GLX-22 300}]
}
