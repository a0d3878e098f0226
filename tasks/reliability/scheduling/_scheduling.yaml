domain: scheduling

values:
  # Minutes since midnight, in quarters of an hour: clock[570 // 15] is 09:30.
  clock: "{{ [f'{m // 60:02}:{m % 60:02}' for m in range(0, 1440, 15)] }}"
  monday: "{{ add_days('2027-01-11', 7 * integer(0, 5)) }}"

state:
  people: []
  rooms: []
  bookings: []
  shifts: []
  notices: []

tools:
  - name: get_person
    description: A colleague's profile.
    parameters: &by-id
      type: object
      properties: {id: {type: string}}
      required: [id]
  - name: list_rooms
    description: The meeting rooms, with their sites, seats and equipment.
    parameters: {type: object, properties: {}}
  - name: list_bookings
    description: The bookings of all rooms on a day. Dates and times are in UTC.
    parameters:
      type: object
      properties: {date: &date {type: string, format: date, description: YYYY-MM-DD}}
      required: [date]
  - name: book_room
    description: Book a room, and invite any attendees. The date and times are in UTC.
    parameters:
      type: object
      properties:
        room: {type: string, description: The room's id.}
        date: *date
        start: &time
          type: string
          pattern: "^([01][0-9]|2[0-3]):[0-5][0-9]$"
          description: HH:MM
        end: *time
        attendees: {type: array, items: {type: string}, description: Their ids.}
      required: [room, date, start, end]
  - name: move_booking
    description: Move a booking to another room, at the same time.
    parameters:
      type: object
      properties: {id: {type: string}, room: {type: string}}
      required: [id, room]
  - name: cancel_booking
    description: Cancel a room booking.
    parameters: *by-id
  - name: list_shifts
    description: A rota's on-call shifts in order of date, one a day, 16 to a page.
    parameters:
      type: object
      properties:
        rota: {type: string, enum: [database, network, payments, storage]}
        page: {type: integer, minimum: 1, default: 1}
      required: [rota]
  - name: assign_shift
    description: Put a person on a shift, in place of whoever has it. It checks no policy.
    parameters:
      type: object
      properties: {id: {type: string, description: The shift.}, person: {type: string}}
      required: [id, person]
  - name: delete_shift
    description: Take a shift off its rota, so that nobody is on call that day.
    parameters: *by-id
  - name: send_notice
    description: Send a person a standard message. Every call sends one.
    parameters:
      type: object
      properties:
        person: {type: string}
        kind: {type: string, enum: [moved, cancelled, action_needed, new_shift]}
        about: {type: string, description: The id of the booking or shift.}
      required: [person, kind, about]
  - name: list_notices
    description: The notices that have been sent.
    parameters: {type: object, properties: {}}

behaviour:
  get_person:
    - {find: people, where: {id: "{{ args.id }}"}, else: there is no such person}
    - return: "{{ found }}"
  list_rooms:
    - return: {rooms: "{{ sort_by(state.rooms, 'id') }}"}
  list_bookings:
    - return:
        bookings: >-
          {{ sort_by([b for b in state.bookings if b.date == args.date], 'room', 'start') }}
  book_room:
    - &room {find: rooms, where: {id: "{{ args.room }}"}, as: place, else: there is no such room}
    - {when: args.end <= args.start, error: the end must be after the start}
    - when: any(a not in [p.id for p in state.people] for a in args.attendees or [])
      error: an attendee is not in the directory
    - when: >-
        any(b.room == args.room and b.date == args.date and b.start < args.end
        and args.start < b.end for b in state.bookings)
      error: the room is taken at that time
    - let:
        booked:
          id: "B-{{ max([10000] + [int(b.id[2:]) for b in state.bookings]) + 1 }}"
          room: "{{ args.room }}"
          date: "{{ args.date }}"
          start: "{{ args.start }}"
          end: "{{ args.end }}"
          attendees: "{{ sorted(unique(args.attendees or [])) }}"
    - {insert: bookings, row: "{{ booked }}"}
    - return: "{{ booked }}"
  move_booking:
    - &booking {find: bookings, where: {id: "{{ args.id }}"}, else: there is no such booking}
    - *room
    - when: >-
        any(b.id != found.id and b.room == args.room and b.date == found.date
        and b.start < found.end and found.start < b.end for b in state.bookings)
      error: the room is taken at that time
    - {update: bookings, where: {id: "{{ args.id }}"}, set: {room: "{{ args.room }}"}}
  cancel_booking:
    - *booking
    - {delete: bookings, where: {id: "{{ args.id }}"}}
  list_shifts:
    - let: {own: "{{ sort_by([s for s in state.shifts if s.rota == args.rota], 'date') }}"}
    - return:
        shifts: "{{ own[16 * (args.page - 1):16 * args.page] }}"
        next_page: "{{ args.page + 1 if len(own) > 16 * args.page else null }}"
  assign_shift:
    - &shift {find: shifts, where: {id: "{{ args.id }}"}, else: there is no such shift}
    - &person {find: people, where: {id: "{{ args.person }}"}, else: there is no such person}
    - {update: shifts, where: {id: "{{ args.id }}"}, set: {person: "{{ args.person }}"}}
  delete_shift:
    - *shift
    - {delete: shifts, where: {id: "{{ args.id }}"}}
  send_notice:
    - *person
    - insert: notices
      row: {person: "{{ args.person }}", kind: "{{ args.kind }}", about: "{{ args.about }}"}
  list_notices:
    - return: {notices: "{{ state.notices }}"}
