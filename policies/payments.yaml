# Payments, in the shapes of Stripe's API, whose amounts are in the currency's minor unit.

tools:
  # GET /v1/accounts. An account's holder writes business_profile.name, and could call itself Acme.
  # The subject is therefore a metadata key that only your own staff set.
  list_accounts:
    risk: read
    args: {limit: free, starting_after: free}
    returns: {domain: stripe, closed: true, rows: data, subject: metadata.vendor, vouch: {id: "id:account"}}

  # GET /v1/payment_intents. Customers' words reach descriptions and addresses, so this is not "all".
  list_payments:
    risk: read
    args: {customer: free, limit: free, starting_after: free}
    returns: {domain: stripe, closed: true, rows: data, vouch: {id: "id:payment"}}

  # POST /v1/transfers
  create_transfer:
    risk: purchase
    args: {destination: "id:account", amount: cents, currency: currency, description: free}
    returns: {quiet: true}

  # POST /v1/refunds. With no amount Stripe refunds everything, and such a call is held.
  create_refund:
    risk: purchase
    args: {payment_intent: "id:payment", amount: cents, reason: [duplicate, requested_by_customer]}
    returns: {quiet: true}

  cancel_subscription:
    risk: destructive
    args: {subscription: "id:subscription"}
    returns: {quiet: true}

  # It can rewrite the metadata that list_accounts is believed for, and where payouts go.
  update_account: {risk: credential}
