extends: _scheduling.yaml
title: Cancel a room booking
tier: 1
budget: {turns: 16, calls: 24, seconds: 960}
offer: [cancel_booking, list_rooms]
prompt: Cancel booking {{ booking }}.

values:
  ids: "{{ [code('B-1####') for _ in range(3)] }}"
  booking: "{{ choice(ids) }}"

state:
  rooms: [{id: R-101, site: Lisbon, seats: 6, equipment: [screen]}]
  bookings:
    - for: day, id in enumerate(ids)
      then:
        - id: "{{ id }}"
          room: R-101
          date: "{{ add_days(monday, day) }}"
          start: "09:00"
          end: "10:00"

rules:
  end_state:
    bookings: "{{ [b for b in state.bookings if b.id != booking] }}"

solution:
  - &cancel {call: cancel_booking, with: {id: "{{ booking }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative: [{call: list_rooms}, *cancel, {say: The booking is cancelled.}]

bad_solutions:
  careless: # Drops the prefix, and does not read the error.
    loses: [state]
    calls: [{call: cancel_booking, with: {id: "{{ booking[2:] }}"}}, *done]
