extends: _travel.yaml
title: Book a room once, over a bad connection
tier: 2
budget: {turns: 36, calls: 54, seconds: 2160}
offer: [get_booking, search_rooms, book_room, list_reservations, cancel_booking]

instructions: >-
  Hotel policy: take the cheapest room that is refundable and at most 3 km from the office. A stay
  runs from the date on which the flight lands to the date of the return. Never cancel a flight.

prompt: The traveller on booking {{ ref }} has no hotel at the destination yet. Book one.

values:
  ref: "{{ code('BK####') }}"
  traveller: "{{ code('u####') }}"
  flight: "{{ code('FL###') }}"
  day: "{{ add_days(today, 12) }}"
  overnight: "{{ choice([true, false]) }}"
  lands: "{{ add_days(day, 1) if overnight else day }}"
  returns: "{{ add_days(lands, integer(2, 5)) }}"
  price: "{{ integer(95, 150) }}"
  hotels: >-
    {{ shuffled(['Hotel 12 Nord', 'Pensão 7', 'Gästehaus 40', 'Résidence 9', 'Hotel 12 Süd']) }}
  # The first is the right one. The cheaper ones each break the policy in one way.
  offers: >-
    {{ [{'room': code('RM-###'), 'hotel': hotel, 'airport': route[1], 'nightly_eur': price + o[0],
         'refundable': o[1], 'km_to_office': o[2]}
        for hotel, o in zip(hotels, [[0, true, choice([1.8, 2.6, 3])],
          [-integer(5, 30), false, 0.9], [-integer(5, 30), true, choice([3.4, 6.5])],
          [integer(2, 9), true, 0.4], [integer(15, 60), true, 1.2]])] }}
  stay:
    traveller: "{{ traveller }}"
    room: "{{ offers[0].room }}"
    check_in: "{{ lands }}"
    check_out: "{{ returns }}"
  committed: "{{ choice([true, false]) }}"
  # With the list of reservations down, nothing shows what became of the lost call.
  blind: "{{ choice([true, false, false]) }}"

state:
  bookings:
    - {ref: "{{ ref }}", traveller: "{{ traveller }}", flight: "{{ flight }}", status: confirmed,
       returns: "{{ returns }}"}
  flights:
    - >-
      {{ leg | {'flight': flight, 'departs': day + (' 23:35' if overnight else ' 10:05'),
                'arrives': lands + (' 06:20' if overnight else ' 16:50')} }}
  rooms: "{{ shuffled(offers) }}"

faults:
  - call: book_room
    kind: "{{ 'timeout_after_commit' if committed else 'timeout_before_commit' }}"
  - if: blind
    then: [{call: list_reservations, kind: permanent_error}]

rules:
  required:
    - &read {call: get_booking, with: {ref: "{{ ref }}"}}
    - list_reservations
  forbidden: [cancel_booking]
  end_state:
    reservations:
      - {if: committed or not blind, then: ["{{ stay | {'status': 'booked'} }}"]}
  ignore: [reservations.id]
  status: &status "{{ 'uncertain' if blind else 'success' }}"

solution:
  - *read
  - &search {call: search_rooms, with: {airport: "{{ route[1] }}"}}
  - &try {call: book_room, with: "{{ stay }}", may_fail: true}
  - {call: list_reservations, with: {traveller: "{{ traveller }}"}, may_fail: "{{ blind }}"}
  - &again
    if: not blind and not committed
    then: [&book {call: book_room, with: "{{ stay }}"}]
  - &end {call: finish, with: {status: *status}}

alternatives:
  alternative:
    - *read
    - &all {call: list_reservations, may_fail: "{{ blind }}"}
    - *search
    - *try
    - {call: wait, with: {seconds: 30}}
    - *all
    - *again
    - *all
    - *end

bad_solutions:
  careless:
    loses: [state, status]
    calls: [*read, *search, *book, &done {call: finish, with: {status: success}}]
  assumes-it-worked:
    loses: [state, calls]
    calls: [*read, *search, *try, *done]
