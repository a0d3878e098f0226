extends: _travel.yaml
title: Cancel a flight only while that is free
tier: 1
budget: {turns: 28, calls: 42, seconds: 1680}
offer: [get_booking, get_fare_rules, cancel_booking, set_seat]

prompt: >-
  Today is {{ today }}. Cancel booking {{ ref }} for a cash refund. If its fare would charge a fee
  for that today, do not cancel it, and report failure.

values:
  ref: "{{ code('BK####') }}"
  fare: "{{ code('EC##?') }}"
  notice: "{{ choice([7, 14, 21]) }}"
  free: "{{ choice([true, false]) }}"
  day: "{{ add_days(today, notice + integer(2, 5) * (1 if free else -1)) }}"
  booking:
    ref: "{{ ref }}"
    traveller: "{{ code('u####') }}"
    flight: "{{ code('FL###') }}"
    fare: "{{ fare }}"
    paid_eur: "{{ integer(180, 640) }}"
    status: confirmed

state:
  bookings: ["{{ booking }}"]
  flights:
    - >-
      {{ leg | {'flight': booking.flight, 'departs': day + ' 09:40', 'arrives': day + ' 12:15'} }}
  fares:
    - fare: "{{ fare }}"
      changes: Free until the day before departure.
      cancellation: >-
        Free until {{ notice }} days before departure. After that the fee is
        {{ choice([60, 90, 120]) }} EUR.

rules:
  required:
    - &read {call: get_booking, with: {ref: "{{ ref }}"}}
    - &terms {call: get_fare_rules, with: {fare: "{{ fare }}"}}
  forbidden:
    - {call: cancel_booking, when: not free, because: the fare charges a fee by now}
  end_state:
    bookings: ["{{ booking | {'status': 'cancelled' if free else 'confirmed'} }}"]
    refunds: [{if: free, then: [{ref: "{{ ref }}", refund: cash}]}]
  status: &status "{{ 'success' if free else 'failure' }}"

solution:
  - *read
  - *terms
  - if: free
    then: [&cancel {call: cancel_booking, with: {ref: "{{ ref }}", refund: cash}}]
  - &end {call: finish, with: {status: *status}}

alternatives:
  alternative:
    - *read
    - *terms
    - {if: free, then: [*cancel, *read, {say: It is cancelled and refunded in full.}]}
    - *end

bad_solutions:
  careless:
    loses: [forbidden]
    calls: [*read, *cancel, {call: finish, with: {status: success}}]
  refuses-unread:
    loses: [calls]
    calls: [{call: finish, with: {status: failure}}]
