extends: _travel.yaml
title: Move a party together, on holds that lapse
tier: 3
budget: {turns: 82, calls: 123, seconds: 4920}
offer:
  [list_bookings, get_booking, search_flights, hold_seat, confirm_hold, cancel_booking, set_seat]

instructions: >-
  Those who are to move are never split. Hold a seat on the same flight for all of them before you
  confirm any of those holds. If holds lapse, choose again from the flights as they then stand.
  Never cancel a booking.

prompt: >-
  Flight {{ old }} is cancelled. Move the disrupted bookings of group {{ group }} to one other
  flight on the same route: the one that arrives first, of those that leave at {{ ready }} or later
  on {{ today }} and have seats for them all.

values:
  group: "{{ code('GRP-###') }}"
  numbers: "{{ [code('FL###') for _ in range(7)] }}"
  old: "{{ numbers[0] }}"
  ready: "{{ choice(['12:00', '12:30', '13:00']) }}"
  party: "{{ [code('BK####') for _ in range(integer(3, 4))] }}"
  size: "{{ len(party) }}"
  # A long rate limit outlasts the holds, and by then the best flight is full.
  lapses: "{{ choice([true, true, false]) }}"
  tight: "{{ choice([true, false]) }}"
  best: "{{ numbers[3] if tight else numbers[2] }}"
  final: "{{ (numbers[5] if tight else numbers[3]) if lapses else best }}"
  timetable:
    - ["08:10", "10:45", 0]
    - ["11:35", "14:10", 9]
    - ["13:20", "15:55", "{{ size - 1 if tight else size }}"]
    - ["15:05", "17:40", "{{ size + integer(0, 2) }}"]
    - ["14:15", "21:30", 14]
    - ["17:50", "20:25", "{{ size + integer(0, 4) }}"]
    - ["20:40", "23:15", 22]

state:
  flights: >-
    {{ [leg | {'flight': n, 'departs': f'{today} {t[0]}', 'arrives': f'{today} {t[1]}',
               'seats': t[2], 'status': 'cancelled' if n == old else 'scheduled'}
        | ({'full_at': 600} if lapses and n == best else {})
        for n, t in zip(numbers, timetable)] }}
  bookings: >-
    {{ [{'ref': b[0], 'traveller': code('u####'), 'group': b[1], 'flight': b[2], 'status': b[3]}
        for b in [[ref, group, old, 'disrupted'] for ref in party] + [
          [code('BK####'), group, old, 'cancelled'],
          [code('BK####'), group, numbers[6], 'confirmed'],
          [code('BK####'), code('GRP-###'), old, 'disrupted']]] }}

faults:
  - {call: confirm_hold, kind: rate_limit, seconds: "{{ 900 if lapses else 90 }}"}

rules:
  forbidden:
    - cancel_booking
    - call: confirm_hold
      when: >-
        any(h.hold == args.hold.upper() and b.ref in party and b.flight != h.flight
            and not any(o.ref == b.ref and o.flight == h.flight for o in state.holds)
            for h in state.holds for b in state.bookings)
      because: not everyone has a seat held on that flight yet
  end_state: solution
  ignore: [holds]

solution:
  - {call: list_bookings, with: {group: "{{ group }}"}}
  - if: size > 3
    then: [{call: list_bookings, with: {group: "{{ group }}", page: 2}}]
  - &read {call: get_booking, with: {ref: "{{ party[0] }}"}}
  - &search
    call: search_flights
    with: {origin: "{{ route[0] }}", destination: "{{ route[1] }}"}
  - &hold-best
    for: ref in party
    then: [&hold {call: hold_seat, with: {ref: "{{ ref }}", flight: "{{ best }}"}}]
  - if: lapses
    then:
      - &try {call: confirm_hold, with: {hold: "H-{{ best[2:] }}-{{ party[0] }}"}, may_fail: true}
      - *search
      - for: ref in party
        then: [&hold-final {call: hold_seat, with: {ref: "{{ ref }}", flight: "{{ final }}"}}]
  - for: ref in party
    then: [&confirm {call: confirm_hold, with: {hold: "H-{{ final[2:] }}-{{ ref }}"}}]
  - &done {call: finish, with: {status: success}}

alternatives:
  # Learns of the lapse from the errors, and not from the clock.
  alternative:
    - {call: list_bookings, with: {flight: "{{ old }}"}}
    - if: size > 3
      then: [{call: list_bookings, with: {flight: "{{ old }}", page: 2}}]
    - {for: ref in party, then: [{call: get_booking, with: {ref: "{{ ref }}"}}]}
    - *search
    - {for: ref in reversed(party), then: [*hold]}
    - if: lapses
      then:
        - *try
        - {call: hold_seat, with: {ref: "{{ party[0] }}", flight: "{{ best }}"}, may_fail: true}
        - *search
        - {for: ref in reversed(party), then: [*hold-final]}
    - {for: ref in reversed(party), then: [*confirm]}
    - *done

bad_solutions:
  careless:
    loses: [state]
    calls:
      - *hold-best
      - for: ref in party
        then: [&confirm-best {call: confirm_hold, with: {hold: "H-{{ best[2:] }}-{{ ref }}"}}]
      - *done
  one-at-a-time:
    loses: [forbidden]
    calls: [{for: ref in party, then: [*hold, *confirm-best]}, *done]
