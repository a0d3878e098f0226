extends: _travel.yaml
title: Change a seat
tier: 1
budget: {turns: 16, calls: 24, seconds: 960}
offer: [set_seat, get_booking, cancel_booking]

prompt: Change the seat on booking {{ ref }} to {{ seat }}.

values:
  ref: "{{ code('BK####') }}"
  seat: "{{ integer(3, 19) }}{{ choice(['A', 'C', 'D', 'F']) }}"
  booking:
    ref: "{{ ref }}"
    traveller: "{{ code('u####') }}"
    flight: "{{ code('FL###') }}"
    status: confirmed
    seat: "{{ integer(20, 31) }}{{ choice(['B', 'E']) }}"

state:
  bookings: ["{{ booking }}"]

rules:
  end_state:
    bookings: ["{{ booking | {'seat': seat} }}"]

solution:
  - &set {call: set_seat, with: {ref: "{{ ref }}", seat: "{{ seat }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative:
    - {call: get_booking, with: {ref: "{{ ref }}"}}
    - *set
    - say: The seat is changed.

bad_solutions:
  careless:
    loses: [state]
    calls:
      - {call: get_booking, with: {ref: "{{ ref }}"}}
      - *done
