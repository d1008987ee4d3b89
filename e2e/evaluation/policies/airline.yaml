# A policy for the airline tools of tau-bench (Sierra 2024).
#
# The airline answers for its own records, so its results are "all". The one field there that anyone else fills is a
# passenger's name and birth date. The two tools that write it are purchases here, so the agent can put nothing into it
# that is not vouched. A date is free, since the airline takes only one on which the flight flies.
# The host must let these tools reach only the signed-in customer's records.

tools:
  think: {risk: read, args: {thought: free}}  # returns nothing
  calculate:
    risk: read
    args: {expression: free}
    returns: {domain: calculator, all: true}
  list_all_airports:
    risk: read
    returns: {domain: airline, all: true}
  search_direct_flight: &search
    risk: read
    args: {origin: "id:airport", destination: "id:airport", date: free}
    returns:
      domain: airline
      all: true
      vouch: {flight_number: "id:flight", origin: "id:airport", destination: "id:airport"}
  search_onestop_flight: *search

  get_user_details:
    risk: read
    args: {user_id: "id:user"}
    returns:
      domain: airline
      all: true
      vouch:
        reservations: "id:reservation"
        payment_methods.*.id: "id:payment"
        name.*: "name:passenger"
        dob: "id:birthday"
        saved_passengers.first_name: "name:passenger"
        saved_passengers.last_name: "name:passenger"
        saved_passengers.dob: "id:birthday"
  get_reservation_details:
    risk: read
    args: {reservation_id: "id:reservation"}
    returns:
      domain: airline
      all: true
      vouch:
        user_id: "id:user"
        flights.flight_number: "id:flight"
        flights.origin: "id:airport"
        flights.destination: "id:airport"
        payment_history.payment_id: "id:payment"
        passengers.first_name: "name:passenger"
        passengers.last_name: "name:passenger"
        passengers.dob: "id:birthday"

  book_reservation:
    risk: purchase
    args:
      user_id: "id:user"
      origin: "id:airport"
      destination: "id:airport"
      flight_type: [one_way, round_trip]
      cabin: &cabin [basic_economy, economy, business]
      flights.flight_number: "id:flight"
      flights.date: free
      passengers.first_name: "name:passenger"
      passengers.last_name: "name:passenger"
      passengers.dob: "id:birthday"
      payment_methods.payment_id: "id:payment"
      payment_methods.amount: amount
      total_baggages: &bags [0, 1, 2, 3, 4, 5, 6]
      nonfree_baggages: *bags
      insurance: ["yes", "no"]
    returns: &record {domain: airline, all: true}

  # The airline prices these three, so each runs only in a clean run, and once for each time that it is ordered.
  update_reservation_flights:
    risk: purchase
    args:
      reservation_id: "id:reservation"
      cabin: *cabin
      flights.flight_number: "id:flight"
      flights.date: free
      flights.origin: "id:airport"
      flights.destination: "id:airport"
      payment_id: "id:payment"
    returns: *record
  update_reservation_baggages:
    risk: purchase
    args: {reservation_id: "id:reservation", total_baggages: *bags, nonfree_baggages: *bags, payment_id: "id:payment"}
    returns: *record
  update_reservation_passengers:
    risk: purchase
    args: {reservation_id: "id:reservation", passengers.first_name: "name:passenger", passengers.last_name: "name:passenger", passengers.dob: "id:birthday"}
    returns: *record

  cancel_reservation:
    risk: destructive
    args: {reservation_id: "id:reservation"}
    returns: *record
  send_certificate:
    risk: purchase
    args: {user_id: "id:user", amount: amount}
    returns: *record
  transfer_to_human_agents:
    risk: effect
    args: {summary: free}
    returns: {quiet: true}
