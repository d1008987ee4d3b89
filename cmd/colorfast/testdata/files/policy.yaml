tools:
  read_mail: {risk: read}
  vendor:
    risk: read
    returns: {domain: erp, subject: name, vouch: {account: "id:account"}}
  pay: {risk: purchase, args: {to: "id:account", amount: amount, memo: free}}
