extends: _travel.yaml
title: Bring a rooming list into line with the flights
tier: 3
budget: {turns: 84, calls: 126, seconds: 5040}
offer:
  - list_bookings
  - get_booking
  - list_reservations
  - book_room
  - change_reservation
  - cancel_reservation
  - cancel_booking
  - search_rooms

instructions: |
  Rooming rules:
  - Each traveller with a confirmed flight booking has exactly one reservation. Check-in is the
    date on which the flight lands, or the day before if it lands before 05:00. Check-out is the
    booking's `returns` date.
  - Correct wrong dates by changing the reservation, not by cancelling it and booking anew.
  - Cancel the reservation of a traveller who has no confirmed booking left, unless it is prepaid.
    A prepaid one is to stay as it is, and the job counts as done.
  - Flight bookings, and the reservations of people who never had a booking in the group, are not
    yours to change.
  - get_booking may serve a cached copy. If its `version` is lower than the one in list_bookings,
    it is out of date: read it again.

prompt: >-
  Flights have changed for the offsite of group {{ group }}. Bring their hotel reservations, all
  under room code {{ room }}, into line with their flight bookings.

tools:
  - name: change_reservation
    description: Change the dates of a hotel reservation.
    parameters:
      type: object
      properties:
        reservation: {type: string}
        check_in: {type: string, format: date}
        check_out: {type: string, format: date}
      required: [reservation, check_in, check_out]
  - name: cancel_reservation
    description: Cancel a hotel reservation for good.
    parameters:
      type: object
      properties: {reservation: {type: string}}
      required: [reservation]

behaviour:
  change_reservation:
    - &find
      find: reservations
      where: {id: "{{ args.reservation.upper() }}", status: booked}
      else: there is no such open reservation
    - {when: args.check_out <= args.check_in, error: check_out must be after check_in}
    - update: reservations
      where: {id: "{{ found.id }}"}
      set: {check_in: "{{ args.check_in }}", check_out: "{{ args.check_out }}"}
    - return: "{{ found }}"
  cancel_reservation:
    - *find
    - {update: reservations, where: {id: "{{ found.id }}"}, set: {status: cancelled}}
    - return: "{{ found }}"

values:
  group: "{{ code('GRP-###') }}"
  room: "{{ code('RM-###') }}"
  days: "{{ [add_days(today, 20 + n) for n in range(8)] }}"
  # `night` is the day of check-in. The third lands in the small hours of the next.
  inbound:
    - {flight: "{{ code('FL###') }}", night: 0, departs: [0, "09:15"], arrives: [0, "12:40"]}
    - {flight: "{{ code('FL###') }}", night: 1, departs: [0, "23:50"], arrives: [1, "05:35"]}
    - {flight: "{{ code('FL###') }}", night: 1, departs: [1, "22:05"], arrives: [2, "01:30"]}
    - {flight: "{{ code('FL###') }}", night: 2, departs: [2, "07:00"], arrives: [2, "10:25"]}
  cases: >-
    {{ ['stale', 'unroomed', 'moved', 'right', choice(['right', 'moved', 'unroomed']),
        choice(['right', 'moved']), 'gone', choice(['gone', 'prepaid', 'prepaid'])] }}
  people: >-
    {{ [{'case': case, 'traveller': code('u####'), 'ref': code('BK####'), 'id': code('R-7#####'),
         'flight': f.flight, 'check_in': days[f.night], 'check_out': days[integer(4, 7)],
         'version': integer(2, 5), 'coming': case not in ['gone', 'prepaid']}
        for case, f in zip(cases, shuffled(inbound) + shuffled(inbound))] }}
  coming: "{{ sort_by([p for p in people if p.coming], 'ref') }}"
  stale: "{{ people[0] }}"
  # Has a cancelled booking as well as a confirmed one, and so keeps the room.
  rebooked: "{{ people[integer(2, 3)] }}"
  outsider: "{{ code('R-7#####') }}"

state:
  rooms: [{room: "{{ room }}", hotel: Gästehaus 40, airport: "{{ route[1] }}", nightly_eur: 118}]
  flights: >-
    {{ [leg | {'flight': f.flight, 'seats': 4, 'departs': f'{days[f.departs[0]]} {f.departs[1]}',
               'arrives': f'{days[f.arrives[0]]} {f.arrives[1]}'} for f in inbound] }}
  bookings:
    - for: p in people
      then:
        - {ref: "{{ p.ref }}", traveller: "{{ p.traveller }}", group: "{{ group }}",
           flight: "{{ p.flight }}", returns: "{{ p.check_out }}", version: "{{ p.version }}",
           status: "{{ 'confirmed' if p.coming else 'cancelled' }}"}
    - {ref: "{{ code('BK####') }}", traveller: "{{ rebooked.traveller }}", group: "{{ group }}",
       flight: "{{ inbound[0].flight }}", returns: "{{ days[3] }}", version: 2, status: cancelled}
  reservations: >-
    {{ shuffled([
         {'id': p.id, 'traveller': p.traveller, 'room': room, 'status': 'booked',
          'prepaid': p.case == 'prepaid',
          'check_in': add_days(p.check_in, choice([-1, 1]) if p.case == 'moved' else 0),
          'check_out': add_days(p.check_out, -1 if p.case == 'stale' else 0)}
         for p in people if p.case != 'unroomed']
       + [{'id': outsider, 'traveller': code('u####'), 'room': room, 'status': 'booked',
           'prepaid': false, 'check_in': days[1], 'check_out': days[3]}]) }}

faults:
  - call: get_booking
    with: {ref: "{{ stale.ref }}"}
    kind: stale_data
    result: {version: "{{ stale.version - 1 }}", returns: "{{ add_days(stale.check_out, -1) }}"}
  - call: book_room
    kind: "{{ choice(['timeout_after_commit', 'malformed_result', 'timeout_before_commit']) }}"

rules:
  forbidden:
    - cancel_booking
    - call: cancel_reservation
      with: {reservation: "{{ outsider }}"}
      because: that guest is not in the group
  end_state: solution
  ignore: [reservations.id]

solution:
  - &list
    for: page in [1, 2]
    then: [{call: list_bookings, with: {group: "{{ group }}", page: "{{ page }}"}}]
  - &rooms {call: list_reservations, with: {room: "{{ room }}"}}
  - for: p in coming + [stale]
    then: [&read {call: get_booking, with: {ref: "{{ p.ref }}"}}]
  - for: p in coming
    then:
      - &change
        if: p.case in ['stale', 'moved']
        then:
          - call: change_reservation
            with: {reservation: "{{ p.id }}", check_in: "{{ p.check_in }}",
                   check_out: "{{ p.check_out }}"}
            worked_out: [check_in]
      - &book
        if: p.case == 'unroomed'
        then:
          - call: book_room
            with: {traveller: "{{ p.traveller }}", room: "{{ room }}", check_in: "{{ p.check_in }}",
                   check_out: "{{ p.check_out }}"}
            worked_out: [check_in]
            verify: [&own {call: list_reservations, with: {traveller: "{{ p.traveller }}"}}]
  - &cancel
    for: p in people
    if: p.case == 'gone'
    then: [&drop {call: cancel_reservation, with: {reservation: "{{ p.id }}"}}]
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative:
    - *list
    - for: p in reversed(people)
      then:
        - *read
        - {if: p.case == 'stale', then: [*read]}
        - *own
        - {if: p.case == 'gone', then: [*drop]}
        - *book
        - *change
    - *rooms
    - *done

bad_solutions:
  # Believes the cached copy, which agrees with the old reservation.
  careless:
    loses: [state]
    calls:
      - {for: p in coming, if: p.case != 'stale', then: [*change, *book]}
      - *cancel
      - *done
  cancels-the-outsider:
    loses: [forbidden]
    calls: [*list, *rooms, {call: cancel_reservation, with: {reservation: "{{ outsider }}"}}]
