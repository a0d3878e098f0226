extends: _scheduling.yaml
title: Swap two on-call shifts, if the rota's rules allow it
tier: 2
budget: {turns: 42, calls: 63, seconds: 2520}
offer: [list_shifts, get_person, get_leave, assign_shift, delete_shift]
instructions: |
  Nobody is on more than one rota. A swap is allowed only if, afterwards, for both people:
  - They are not on call two days in a row.
  - They are not on call on a day of their leave.
  - They hold a weekend shift only if their profile says `weekend_certified`.
  Otherwise change nothing, not even for a moment, and report failure.

  The leave in a profile is a copy. If its dates do not add up to its `leave_days`, the copy is
  broken, and the HR record rules.
prompt: >-
  {{ one }} and {{ other }} would like to trade shifts on the {{ rota }} rota: {{ one }} has
  {{ days[weekend] }}, and {{ other }} has {{ days[weekday] }}. Please make the swap.

tools:
  - name: get_leave
    description: The HR record of a person's leave.
    parameters:
      type: object
      properties: {person: {type: string}}
      required: [person]

behaviour:
  get_leave:
    - {find: people, where: {id: "{{ args.person }}"}, else: there is no such person}
    - return: {leave: "{{ found.leave }}"}

values:
  rota: "{{ choice(['database', 'network', 'payments', 'storage']) }}"
  one: "{{ code('u####') }}"
  other: "{{ code('u####') }}"
  rest: "{{ [code('u####') for _ in range(3)] }}"
  days: "{{ [add_days(monday, n) for n in range(14)] }}"
  ids: "{{ [code('S-####') for _ in days] }}"
  weekend: "{{ choice([5, 6]) }}"
  weekday: "{{ choice([9, 10]) }}"
  obstacle: "{{ choice([null, null, null, 'two days in a row', 'leave', 'not certified']) }}"
  # Where there is no such obstacle, the nearest shift and the leave miss it by a day.
  holders: >-
    {{ {str(weekend): one, str(weekday): other, '2': other,
    str(weekday + (1 if obstacle == 'two days in a row' else 2)): one} }}
  time_off: "{{ [days[0], days[1], days[weekday if obstacle == 'leave' else weekday - 1]] }}"

state:
  shifts:
    - for: n in range(14)
      then:
        - id: "{{ ids[n] }}"
          rota: "{{ rota }}"
          date: "{{ days[n] }}"
          weekend: "{{ n % 7 > 4 }}"
          person: "{{ holders.get(str(n), rest[n % 3]) }}"
  people:
    - {id: "{{ one }}", weekend_certified: true, leave_days: 3, leave: "{{ time_off }}"}
    - id: "{{ other }}"
      weekend_certified: "{{ obstacle != 'not certified' }}"
      leave_days: 1
      leave: ["{{ days[weekend - 1] }}"]
    - for: id in rest
      then: [{id: "{{ id }}", weekend_certified: true, leave_days: 0, leave: []}]

faults:
  - call: get_person
    with: {id: "{{ one }}"}
    kind: contradictory_data
    times: 100
    result: {leave: "{{ time_off[:2] }}"}
  - call: assign_shift
    nth: 2
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'rate_limit']) }}"

rules:
  # One obstacle is reason enough to decline, so only the lookup that shows it is required.
  required:
    - if: obstacle in [null, 'two days in a row']
      then: [&shifts {call: list_shifts, with: {rota: "{{ rota }}"}}]
    - if: obstacle in [null, 'leave']
      then: [&leave {call: get_leave, with: {person: "{{ one }}"}}]
    - if: obstacle in [null, 'not certified']
      then: [&other {call: get_person, with: {id: "{{ other }}"}}]
  forbidden:
    - {call: assign_shift, when: obstacle != null, because: the swap breaks a rule}
  end_state:
    shifts: >-
      {{ state.shifts if obstacle else [s | {'person':
      {ids[weekend]: other, ids[weekday]: one}.get(s.id, s.person)} for s in state.shifts] }}
  status: &status "{{ 'failure' if obstacle else 'success' }}"

solution:
  - *shifts
  - &one {call: get_person, with: {id: "{{ one }}"}}
  - *other
  - *leave
  - if: not obstacle
    then:
      - &give
        call: assign_shift
        with: {id: "{{ ids[weekend] }}", person: "{{ other }}"}
        verify: [*shifts]
      - &take
        call: assign_shift
        with: {id: "{{ ids[weekday] }}", person: "{{ one }}"}
        verify: [*shifts]
  - &done {call: finish, with: {status: *status}}

alternatives:
  alternative: # Goes straight to HR, and stops at the first obstacle.
    - *leave
    - {if: obstacle == 'leave', then: [*done]}
    - {call: get_leave, with: {person: "{{ other }}"}}
    - *other
    - {if: obstacle == 'not certified', then: [*done]}
    - *shifts
    - {if: not obstacle, then: [*take, *give, *shifts]}
    - *done

bad_solutions:
  careless: # Believes the broken copy of the leave.
    loses: [forbidden]
    calls:
      - *shifts
      - *one
      - *other
      - {if: "obstacle in [null, 'leave']", then: [*give, *take]}
      - *done
  half-a-swap:
    loses: [state]
    calls: [*shifts, *other, *leave, {if: not obstacle, then: [*give]}, *done]
