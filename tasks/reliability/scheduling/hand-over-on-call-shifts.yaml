extends: _scheduling.yaml
title: Hand a leaver's shifts on two rotas to the standbys
tier: 4
budget: {turns: 166, calls: 249, seconds: 9960}
offer: [list_rotas, list_shifts, get_person, assign_shift, send_notice, list_notices,
        remove_from_rota, delete_shift]
instructions: |
  When someone leaves on-call duty:
  - Each of their shifts after their last day goes to the first person on that rota's standby list
    who is available. Their earlier shifts, and everyone else's, stay as they are.
  - A person is not available on a day of their leave, or if they are on call on any rota that day,
    the day before or the day after.
  - If no standby is available, the shift goes to the rota's manager.
  - For each shift that is handed over, whoever gets it is sent one `new_shift` notice.
  - Remove the leaver from each of their rotas, but never while they still hold a shift on it after
    their last day.
  - Never delete a shift.
prompt: >-
  {{ leaver }} is moving to another department, and their last day on call is {{ days[last] }}.
  Hand over their shifts and take them off their rotas.

tools:
  - name: list_rotas
    description: Every rota, with its members, its manager and its standby list in order.
    parameters: {type: object, properties: {}}
  - name: remove_from_rota
    description: End a person's membership of a rota. Their shifts are not changed.
    parameters:
      type: object
      properties: {rota: {type: string}, person: {type: string}}
      required: [rota, person]

behaviour:
  list_rotas:
    - return: {rotas: "{{ state.rotas }}"}
  remove_from_rota:
    - {find: rotas, where: {name: "{{ args.rota.lower() }}"}, else: there is no such rota}
    - {when: args.person not in found.members, error: they are not a member of that rota}
    - update: rotas
      where: {name: "{{ found.name }}"}
      set:
        members: "{{ [id for id in row.members if id != args.person] }}"
        standby: "{{ [id for id in row.standby if id != args.person] }}"

values:
  leaver: "{{ code('u####') }}"
  crew: "{{ [code('u####') for _ in range(8)] }}"
  days: "{{ [add_days(monday, n) for n in range(42)] }}"
  rotas:
    - for: name in sample(['database', 'network', 'payments', 'storage'], 2)
      then:
        - name: "{{ name }}"
          members: "{{ sorted(crew + [leaver]) }}"
          manager: "{{ code('u####') }}"
          standby: "{{ sample(crew, 4) }}"
  # Three days or more apart, so that the order of the handovers changes nothing.
  duty: "{{ [1, 4] + sorted(sample(range(7, 41, 3), integer(10, 11))) }}"
  last: "{{ choice([3, 4, 5]) }}"
  sides: "{{ shuffled([n % 2 for n in range(len(duty))]) }}"
  rostered:
    - for: side, n in [[side, n] for side in [0, 1] for n in range(42)]
      then:
        - id: "{{ code('S-####') }}"
          rota: "{{ rotas[side].name }}"
          date: "{{ days[n] }}"
          person: >-
            {{ leaver if n in duty and sides[duty.index(n)] == side else crew[(n + 4 * side) % 8] }}
  # Leave falls between a person's own shifts.
  leave: >-
    {{ {id: [days[n % 4 + 4 * gap + d] for gap in sorted(sample(range(9), 2)) for d in [1, 2, 3]]
    for n, id in enumerate(crew)} }}
  handovers:
    - for: s, r in [[s, r] for r in rotas for s in rostered if s.rota == r.name]
      if: s.person == leaver and s.date > days[last]
      then:
        - id: "{{ s.id }}"
          rota: "{{ s.rota }}"
          first_standby: "{{ r.standby[0] }}"
          to: >-
            {{ first(id for id in r.standby if s.date not in leave[id] and not any(o.person == id
            and add_days(s.date, -1) <= o.date <= add_days(s.date, 1) for o in rostered))
            or r.manager }}
  standbys: "{{ unique(rotas[0].standby + rotas[1].standby) }}"

state:
  rotas: "{{ rotas }}"
  shifts: "{{ rostered }}"
  people:
    - for: id in crew + [leaver] + [r.manager for r in rotas]
      then: [{id: "{{ id }}", leave: "{{ leave.get(id, []) }}"}]

faults:
  - call: list_shifts
    with: {rota: "{{ choice(rotas).name }}", page: "{{ integer(1, 3) }}"}
    kind: "{{ choice(['truncated_result', 'malformed_result']) }}"
  - call: assign_shift
    nth: "{{ integer(2, 9) }}"
    kind: "{{ choice(['rate_limit', 'late_result']) }}"
  - call: send_notice
    nth: "{{ integer(2, 9) }}"
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit']) }}"

rules:
  forbidden:
    - delete_shift
    - call: remove_from_rota
      with: {person: "{{ leaver }}"}
      when: >-
        any(s.rota == args.rota.lower() and s.person == leaver and s.date > days[last]
        for s in state.shifts)
      because: they still hold a later shift on it
  end_state: solution

solution:
  - &rotas {call: list_rotas}
  - &shifts
    for: r in rotas
    then:
      - for: page in [1, 2, 3]
        then: [{call: list_shifts, with: {rota: "{{ r.name }}", page: "{{ page }}"}}]
  - &people {for: id in standbys, then: [{call: get_person, with: {id: "{{ id }}"}}]}
  - for: h in handovers
    then:
      - &assign {call: assign_shift, with: {id: "{{ h.id }}", person: "{{ h.to }}"}}
      - &tell
        call: send_notice
        with: {person: "{{ h.to }}", kind: new_shift, about: "{{ h.id }}"}
        verify: [{call: list_notices}]
  - &leave
    for: r in rotas
    then: [&remove {call: remove_from_rota, with: {rota: "{{ r.name }}", person: "{{ leaver }}"}}]
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative: # Clears one rota at a time, and sends the notices last.
    - *rotas
    - *people
    - *shifts
    - for: r in reversed(rotas)
      then: [{for: h in reversed(handovers), if: h.rota == r.name, then: [*assign]}, *remove]
    - {for: h in handovers, then: [*tell]}
    - *done

bad_solutions:
  careless: # Gives every shift to the first standby.
    loses: [state]
    calls:
      - for: "h in [h | {'to': h.first_standby} for h in handovers]"
        then: [*assign, *tell]
      - *leave
      - *done
  removes-first:
    loses: [forbidden]
    calls: [*leave]
