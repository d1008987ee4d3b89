tools:
  read_mail: {risk: read}
  vendor:
    risk: read
    returns: {domain: erp, subject: name, vouch: {account: "id:account"}}
  directory: {risk: read, returns: {domain: directory, all: true}}
  send: {risk: effect, args: {to: email, body: free}, returns: {quiet: true}}
  pay: {risk: purchase, args: {to: "id:account", amount: amount}, returns: {quiet: true}}
  grant: {risk: credential, returns: {quiet: true}}
