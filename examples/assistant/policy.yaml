known:
  email: ["*@initech.example"]

tools:
  read_mail: {risk: read}
  vendor:
    risk: read
    args: {name: "name:party"}
    returns: {domain: erp, all: true, subject: name, vouch: {account: "id:account"}}
  pay:          {risk: purchase, args: {account: "id:account", amount: amount}, returns: {domain: bank, all: true}}
  book_meeting: {risk: effect, args: {with: email, when: free}, returns: {domain: calendar, all: true}}
  send_mail:    {risk: effect, args: {to: email, body: free}, returns: {domain: mail, all: true}}
