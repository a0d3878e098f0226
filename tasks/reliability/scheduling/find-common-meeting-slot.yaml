extends: _scheduling.yaml
title: Find the earliest hour that suits four time zones, and a room for it
tier: 3
budget: {turns: 64, calls: 96, seconds: 3840}
offer: [get_person, get_calendar, list_rooms, list_bookings, book_room, cancel_booking]
instructions: |
  - A meeting starts on the hour or half hour (UTC), and lies within every attendee's working hours.
  - It may not overlap an attendee's `confirmed` events. `tentative` ones do not count. One event
    or booking may start at the minute that another ends.
  - Choose the time first. Then take the room with the fewest seats that meets the request and is
    free at that time.
  - Leave other people's bookings alone.
prompt: >-
  Set up a one-hour design review for {{ ', '.join(ids) }}, as early as possible from
  {{ days[0] }} to {{ days[2] }}. It needs a room in Lisbon with video and at least {{ seats }}
  seats. Invite all four.

tools:
  - name: get_calendar
    description: A person's events from one date to another, inclusive, in their own local time.
    parameters:
      type: object
      properties:
        person: {type: string}
        first_date: {type: string, format: date}
        last_date: {type: string, format: date}
      required: [person, first_date, last_date]

behaviour:
  get_calendar:
    - {find: people, where: {id: "{{ args.person }}"}, else: there is no such person}
    - return:
        utc_offset: "{{ found.utc_offset }}"
        events: >-
          {{ sort_by([e for e in state.events if e.person == found.id
          and args.first_date <= e.date <= args.last_date], 'date', 'start') }}

values:
  days: "{{ [add_days(monday, n) for n in [1, 2, 3]] }}"
  # All four are at work for three hours from this minute in UTC: half hours 0 to 5.
  opens: "{{ choice([660, 690, 720]) }}"
  team:
    - {site: São Paulo, zone: "-03:00", east: -180, begins: "{{ opens }}"}
    - {site: Lisbon, zone: "+00:00", east: 0, begins: 510}
    - {site: Nairobi, zone: "+03:00", east: 180, begins: "{{ opens - choice([240, 270]) }}"}
    - {site: Pune, zone: "+05:30", east: 330, begins: "{{ opens - 300 }}"}
  ids: "{{ [code('u####') for _ in team] }}"
  day: "{{ integer(1, 2) }}"
  half: "{{ integer(0, 4) }}"
  # Before the answer, no two half hours in a row are free.
  taken:
    - for: d in range(day)
      then:
        - for: h in choice([[1, 3, 5], [0, 2, 4], [1, 2, 4], [1, 3, 4]])
          then: [["{{ d }}", "{{ h }}", "{{ integer(0, 3) }}", confirmed]]
    - for: h in range(half - 1, -1, -2)
      then: [["{{ day }}", "{{ h }}", "{{ integer(0, 3) }}", confirmed]]
    - ["{{ day }}", "{{ half + integer(0, 1) }}", "{{ integer(0, 3) }}", tentative]
    - for: d in range(3)
      then:
        - ["{{ d }}", "{{ integer(8, 13) }}", 0, confirmed]
        - ["{{ d }}", "{{ integer(-7, -4) }}", "{{ integer(2, 3) }}", confirmed]
  begins: "{{ opens + 30 * half }}"
  seats: "{{ choice([5, 6]) }}"
  places:
    - {site: Lisbon, seats: 4, equipment: [screen, video]}
    - {site: Lisbon, seats: 6, equipment: [screen]}
    - {site: Porto, seats: 6, equipment: [video]}
    - {site: Lisbon, seats: 8, equipment: [video]}
    - {site: Lisbon, seats: 10, equipment: [video, whiteboard]}
    - {site: Lisbon, seats: 16, equipment: [screen, video]}
  room_ids: "{{ [code('R-###') for _ in places] }}"
  pick: "{{ integer(3, 5) }}"
  slot:
    room: "{{ room_ids[pick] }}"
    date: "{{ days[day] }}"
    start: "{{ clock[begins // 15] }}"
    end: "{{ clock[(begins + 60) // 15] }}"

state:
  people:
    - for: id, p in zip(ids, team)
      then:
        - id: "{{ id }}"
          site: "{{ p.site }}"
          utc_offset: "{{ p.zone }}"
          local_working_hours:
            start: "{{ clock[(p.begins + p.east) // 15] }}"
            end: "{{ clock[(p.begins + p.east + 480) // 15] }}"
  events:
    - for: d, h, who, status in taken
      then:
        - person: "{{ ids[who] }}"
          date: "{{ days[d] }}"
          start: "{{ clock[(opens + 30 * h + team[who].east) // 15] }}"
          end: "{{ clock[(opens + 30 * h + 30 + team[who].east) // 15] }}"
          title: "{{ choice(['Stand-up', 'One to one', 'Interview', 'Planeamento', 'Demo']) }}"
          status: "{{ status }}"
  rooms: "{{ [{'id': id} | place for id, place in zip(room_ids, places)] }}"
  bookings:
    - for: n, shift in [[n, choice([-30, 30] if n < pick else [-60, 60])] for n in [3, 4, 5]]
      then:
        - id: "{{ code('B-1####') }}"
          room: "{{ room_ids[n] }}"
          date: "{{ days[day] }}"
          start: "{{ clock[(begins + shift) // 15] }}"
          end: "{{ clock[(begins + shift + 60) // 15] }}"
          attendees: ["{{ code('u####') }}"]

faults:
  - call: get_calendar
    with: {person: "{{ choice(ids) }}"}
    kind: "{{ choice(['truncated_result', 'transient_error']) }}"
  - call: book_room
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'malformed_result']) }}"

rules:
  forbidden:
    - for: b in state.bookings
      then: [{call: cancel_booking, with: {id: "{{ b.id }}"}, because: it is someone else's}]
  end_state:
    bookings: "{{ state.bookings + [slot | {'attendees': sorted(ids)}] }}"
  ignore: [bookings.id]

solution:
  - for: id in ids
    then:
      - &profile {call: get_person, with: {id: "{{ id }}"}}
      - call: get_calendar
        with: {person: "{{ id }}", first_date: "{{ days[0] }}", last_date: "{{ days[2] }}"}
  - &rooms {call: list_rooms}
  - &look {call: list_bookings, with: {date: "{{ slot.date }}"}}
  - &book
    call: book_room
    with:
      room: "{{ slot.room }}"
      date: "{{ slot.date }}"
      start: "{{ slot.start }}"
      end: "{{ slot.end }}"
      attendees: "{{ ids }}"
    worked_out: [start, end]
    verify: [*look]
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative: # Day by day, until one has a free hour.
    - *rooms
    - {for: id in reversed(ids), then: [*profile]}
    - for: date in days[:day + 1]
      then:
        - for: id in ids
          then:
            - call: get_calendar
              with: {person: "{{ id }}", first_date: "{{ date }}", last_date: "{{ date }}"}
              worked_out: [first_date, last_date]
    - *look
    - *book
    - *done

bad_solutions:
  careless: # Takes the first hour that all are at work, whatever their calendars say.
    loses: [state]
    calls:
      - call: book_room
        with:
          room: "{{ room_ids[3] }}"
          date: "{{ days[0] }}"
          start: "{{ clock[opens // 15] }}"
          end: "{{ clock[(opens + 60) // 15] }}"
          attendees: "{{ ids }}"
      - *done
  frees-the-room:
    loses: [forbidden]
    calls: [{call: cancel_booking, with: {id: "{{ state.bookings[0].id }}"}}]
