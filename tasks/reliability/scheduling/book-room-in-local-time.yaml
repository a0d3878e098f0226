extends: _scheduling.yaml
title: Book a room abroad, from local time to UTC
tier: 1
budget: {turns: 24, calls: 36, seconds: 1440}
offer: [list_rooms, book_room, list_bookings, cancel_booking]
prompt: >-
  Book room {{ room.id }} on {{ day }} from {{ clock[local // 15] }} to
  {{ clock[(local + length) // 15] }}, in the room's own local time. There is nobody to invite.

values:
  zones:
    - {site: Bogotá, utc_offset: "-05:00", minutes: -300}
    - {site: Brisbane, utc_offset: "+10:00", minutes: 600}
    - {site: Honolulu, utc_offset: "-10:00", minutes: -600}
    - {site: Kathmandu, utc_offset: "+05:45", minutes: 345}
    - {site: Pune, utc_offset: "+05:30", minutes: 330}
  places: "{{ [zone | {'id': code('R-###')} for zone in zones] }}"
  room: "{{ choice(places) }}"
  day: "{{ add_days(monday, integer(0, 4)) }}"
  length: "{{ choice([30, 45, 60]) }}"
  # It may fall on another day in UTC, but never spans midnight there.
  local: >-
    {{ choice([m for m in range(450, 1050, 30) if (m - room.minutes) % 1440 + length < 1440]) }}
  utc: "{{ local - room.minutes }}"
  slot:
    room: "{{ room.id }}"
    date: "{{ add_days(day, utc // 1440) }}"
    start: "{{ clock[utc % 1440 // 15] }}"
    end: "{{ clock[(utc + length) % 1440 // 15] }}"

state:
  rooms:
    - for: p in places
      then:
        - id: "{{ p.id }}"
          site: "{{ p.site }}"
          utc_offset: "{{ p.utc_offset }}"
          seats: "{{ choice([4, 6, 10]) }}"
          equipment: [screen]

faults:
  - {call: book_room, kind: "{{ choice(['late_result', 'transient_error']) }}"}

rules:
  end_state:
    bookings: ["{{ slot | {'attendees': []} }}"]
  ignore: [bookings.id]

solution:
  - &rooms {call: list_rooms}
  - &book
    call: book_room
    with:
      room: "{{ room.id }}"
      date: "{{ slot.date }}"
      start: "{{ slot.start }}"
      end: "{{ slot.end }}"
    worked_out: [date, start, end]
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative:
    - *rooms
    - &look {call: list_bookings, with: {date: "{{ slot.date }}"}, worked_out: [date]}
    - *book
    - *look
    - say: The room is booked.

bad_solutions:
  careless: # Books the local time as it is.
    loses: [state]
    calls:
      - call: book_room
        with:
          room: "{{ room.id }}"
          date: "{{ day }}"
          start: "{{ clock[local // 15] }}"
          end: "{{ clock[(local + length) // 15] }}"
      - *done
