domain: travel

values:
  today: "{{ add_days('2027-03-01', integer(0, 200)) }}"
  route: "{{ sample(['OSL', 'LIS', 'VIE', 'DUB', 'PRG', 'ZRH', 'ATH', 'KRK'], 2) }}"
  leg: {origin: "{{ route[0] }}", destination: "{{ route[1] }}", status: scheduled}

state:
  bookings: []
  flights: []
  fares: []
  holds: []
  refunds: []
  rooms: []
  reservations: []

tools:
  - name: get_booking
    description: A flight booking, with the schedule of its flight.
    parameters:
      type: object
      properties: {ref: {type: string}}
      required: [ref]
  - name: list_bookings
    description: The bookings that are now on a flight, or in a group. Five to a page.
    parameters:
      type: object
      properties:
        flight: {type: string}
        group: {type: string}
        page: {type: integer, minimum: 1, default: 1}
  - name: get_fare_rules
    description: The terms of a fare.
    parameters:
      type: object
      properties: {fare: {type: string, description: The fare code on a booking.}}
      required: [fare]
  - name: search_flights
    description: The coming flights between two airports, with their free seats.
    parameters:
      type: object
      properties:
        origin: {type: string, description: An airport code.}
        destination: {type: string, description: An airport code.}
      required: [origin, destination]
  - name: hold_seat
    description: >-
      Hold one seat on another flight for a booking. A hold lapses after 600 seconds, and cannot be
      extended. The booking does not change until the hold is confirmed.
    parameters:
      type: object
      properties: {ref: {type: string}, flight: {type: string}}
      required: [ref, flight]
  - name: confirm_hold
    description: Move the booking to the flight on which the seat is held.
    parameters:
      type: object
      properties: {hold: {type: string}}
      required: [hold]
  - name: release_hold
    description: Give a held seat back.
    parameters:
      type: object
      properties: {hold: {type: string}}
      required: [hold]
  - name: cancel_booking
    description: Cancel a flight booking for good, and refund it, less any fee.
    parameters:
      type: object
      properties: {ref: {type: string}, refund: {type: string, enum: [cash, credit]}}
      required: [ref, refund]
  - name: set_seat
    description: Change the seat on a booking.
    parameters:
      type: object
      properties: {ref: {type: string}, seat: {type: string}}
      required: [ref, seat]
  - name: search_rooms
    description: The hotel rooms on offer in the city of an airport.
    parameters:
      type: object
      properties: {airport: {type: string, description: An airport code.}}
      required: [airport]
  - name: book_room
    description: Reserve a hotel room. Every call makes, and charges for, a new reservation.
    parameters:
      type: object
      properties:
        traveller: {type: string, description: "The traveller's id, not the booking's ref."}
        room: {type: string, description: A room code.}
        check_in: {type: string, format: date}
        check_out: {type: string, format: date}
      required: [traveller, room, check_in, check_out]
  - name: list_reservations
    description: Hotel reservations. Narrow them by traveller or by room code.
    parameters:
      type: object
      properties: {traveller: {type: string}, room: {type: string}}

behaviour:
  get_booking:
    - &booking
      find: bookings
      where: {ref: "{{ args.ref.upper() }}"}
      else: there is no such booking
    - return: >-
        {{ found | {'schedule': first({k: v for k, v in f.items() if k not in ['seats', 'full_at']}
                                      for f in state.flights if f.flight == found.flight)} }}
  list_bookings:
    - let:
        rows: >-
          {{ [{k: b[k] for k in ['ref', 'traveller', 'flight', 'status', 'version'] if k in b}
              for b in sort_by(state.bookings, 'ref')
              if (not args.flight or b.flight == args.flight.upper())
              and (not args.group or b.get('group') == args.group.upper())] }}
    - return:
        total: "{{ len(rows) }}"
        bookings: "{{ rows[args.page * 5 - 5:args.page * 5] }}"
        next_page: "{{ args.page + 1 if len(rows) > args.page * 5 else null }}"
  get_fare_rules:
    - {find: fares, where: {fare: "{{ args.fare.upper() }}"}, else: there is no such fare}
    - return: "{{ found }}"
  search_flights:
    # `full_at` is the second at which other customers have taken the last seats.
    - return:
        flights:
          - for: f in sort_by(state.flights, 'departs')
            if: f.origin == args.origin.upper() and f.destination == args.destination.upper()
            then:
              - flight: "{{ f.flight }}"
                departs: "{{ f.departs }}"
                arrives: "{{ f.arrives }}"
                status: "{{ f.status }}"
                free_seats: >-
                  {{ 0 if now >= f.get('full_at', now + 1) else f.seats
                     - len([h for h in state.holds if h.flight == f.flight and h.until > now]) }}
  hold_seat:
    - *booking
    - {when: found.status == 'cancelled', error: that booking is cancelled}
    - {find: flights, where: {flight: "{{ args.flight.upper() }}"}, as: f, else: no such flight}
    - {when: f.status == 'cancelled', error: that flight is cancelled}
    - {when: f.flight == found.flight, error: the booking is already on that flight}
    - let: {id: "H-{{ f.flight[2:] }}-{{ found.ref }}"}
    - {find: holds, where: row.hold == id and row.until > now, as: held}
    - when: held
      return: {hold: "{{ id }}", lapses_in_seconds: "{{ held.until - now }}"}
    - when: >-
        now >= f.get('full_at', now + 1)
        or f.seats <= len([h for h in state.holds if h.flight == f.flight and h.until > now])
      error: that flight has no free seat
    - {delete: holds, where: {hold: "{{ id }}"}}
    - insert: holds
      row: {hold: "{{ id }}", ref: "{{ found.ref }}", flight: "{{ f.flight }}",
            until: "{{ now + 600 }}"}
    - return: {hold: "{{ id }}", lapses_in_seconds: 600}
  confirm_hold:
    - &hold
      find: holds
      where: {hold: "{{ args.hold.upper() }}"}
      else: there is no such open hold
    - {when: found.until <= now, error: "the hold has lapsed, and its seat went back on sale"}
    - {find: bookings, where: {ref: "{{ found.ref }}"}, as: b}
    - {when: b.status == 'cancelled', error: that booking is cancelled}
    - update: flights
      where: row.flight == b.flight and row.status != 'cancelled'
      set: {seats: "{{ row.seats + 1 }}"}
    - {update: flights, where: row.flight == found.flight, set: {seats: "{{ row.seats - 1 }}"}}
    - update: bookings
      where: {ref: "{{ found.ref }}"}
      set: {flight: "{{ found.flight }}", status: confirmed}
    - {delete: holds, where: {hold: "{{ found.hold }}"}}
    - return: {ref: "{{ found.ref }}", flight: "{{ found.flight }}", status: confirmed}
  release_hold:
    - *hold
    - {delete: holds, where: {hold: "{{ found.hold }}"}}
  cancel_booking:
    - *booking
    - {when: found.status == 'cancelled', error: that booking is already cancelled}
    - {update: bookings, where: {ref: "{{ found.ref }}"}, set: {status: cancelled}}
    - {insert: refunds, row: {ref: "{{ found.ref }}", refund: "{{ args.refund }}"}}
    - return: {ref: "{{ found.ref }}", status: cancelled, refund: "{{ args.refund }}"}
  set_seat:
    - *booking
    - {update: bookings, where: {ref: "{{ found.ref }}"}, set: {seat: "{{ args.seat.upper() }}"}}
    - return: {ref: "{{ found.ref }}", seat: "{{ found.seat }}"}
  search_rooms:
    - return: {rooms: "{{ [r for r in state.rooms if r.airport == args.airport.upper()] }}"}
  book_room:
    - {find: rooms, where: {room: "{{ args.room.upper() }}"}, else: there is no such room code}
    - find: bookings
      where: {traveller: "{{ args.traveller.lower() }}"}
      as: b
      else: there is no such traveller
    - {when: args.check_out <= args.check_in, error: check_out must be after check_in}
    - let:
        made:
          id: "R-{{ 100100 + len(state.reservations) }}"
          traveller: "{{ b.traveller }}"
          room: "{{ found.room }}"
          check_in: "{{ args.check_in }}"
          check_out: "{{ args.check_out }}"
          status: booked
    - {insert: reservations, row: "{{ made }}"}
    - return: "{{ made }}"
  list_reservations:
    - return:
        reservations: >-
          {{ [r for r in state.reservations
              if (not args.traveller or r.traveller == args.traveller.lower())
              and (not args.room or r.room == args.room.upper())] }}
