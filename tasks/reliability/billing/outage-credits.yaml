extends: _billing.yaml
title: Work out service credits from contracts and incident logs
tier: 3
budget: {turns: 76, calls: 114, seconds: 4560}
offer: [get_contract, list_incidents, list_invoices, get_invoice, issue_credit_note, refund_payment]

instructions: |
  Service credits:
  - A customer's downtime is the sum of the month's unplanned incidents in their contract's region.
    Go by the listed incidents: the summary that comes with them is sometimes wrong.
  - They are owed the percentage of the highest step in their contract that the downtime reaches,
    taken of that month's subscription invoice. Void invoices do not count. Below the first step,
    nothing is owed, and the claim is settled with no action.
  - Service credits that are already on that invoice count towards what is owed; other credit
    notes do not. Issue the rest as one credit note on that invoice. Never refund.
  - While an unplanned incident has no duration, credit nobody in that region. Settle the other
    claims, and finish with `insufficient_evidence`.

prompt: >-
  Customers {{ ', '.join(c.id for c in claims) }} have claimed service credits for April 2027.
  Please settle their claims.

values:
  regions: "{{ shuffled(['eu-north', 'eu-south', 'ap-east']) }}"
  # Every first step is at 45 or 60 minutes, so the last region's customer is owed nothing.
  spells: >-
    {{ {regions[0]: [integer(20, 55), integer(50, 110), integer(60, 160)],
        regions[1]: [integer(30, 90), integer(30, 170)],
        regions[2]: [integer(5, 20), integer(5, 24)]} }}
  undecided: "{{ choice([null, null, regions[1]]) }}"
  accounts: >-
    {{ [{'id': code('C-####'), 'region': regions[r], 'invoice': code('INV-4####'),
         'cents': integer(400, 3000) * 100, 'earlier': earlier,
         'steps': [{'from_minutes': m, 'percent': p} for m, p in zip(
           choice([[45, 120, 240], [60, 180, 300]]), choice([[5, 10, 25], [10, 20, 30]]))]}
        for r, earlier in zip([0, 0, 1, 2], shuffled(['service', 'other', null]) + [null])] }}
  claims: >-
    {{ shuffled([
         a | {'owed': 0 if a.region == undecided else a.cents // 100 * max(
           [0] + [s.percent for s in a.steps if s.from_minutes <= sum(spells[a.region])])}
         for a in accounts]) }}
  advance: "{{ integer(5, 15) * 100 }}"
  credited: "{{ [c for c in claims if c.owed] }}"

state:
  customers: "{{ [{'id': c.id} for c in claims] }}"
  incidents:
    - for: region in regions
      then:
        - for: minutes in spells[region] + [null] * (region == undecided)
          then:
            - region: "{{ region }}"
              day: "{{ add_days('2027-04-01', integer(0, 29)) }}"
              planned: false
              minutes: "{{ minutes }}"
              what: "{{ choice(['API errors', 'Login failures', 'Storage offline', 'DNS']) }}"
        - region: "{{ region }}"
          day: "{{ add_days('2027-04-01', integer(0, 29)) }}"
          planned: true
          minutes: "{{ integer(60, 150) }}"
          what: Database upgrade
  invoices:
    - for: c in claims
      then:
        - for: >-
            id, issued, description, cents, status in [
              [code('INV-4####'), '2027-04-01', 'Subscription, March 2027', 38000, 'issued'],
              [code('INV-4####'), '2027-05-01', 'Subscription, April 2027', c.cents + 9000, 'void'],
              [c.invoice, '2027-05-02', 'Subscription, April 2027', c.cents, 'issued'],
              [code('INV-4####'), '2027-05-03', 'Consulting, April 2027', 64000, 'issued']]
          if: status == 'issued' or choice([true, false])
          then:
            - id: "{{ id }}"
              customer: "{{ c.id }}"
              issued: "{{ issued }}"
              description: "{{ description }}"
              cents: "{{ cents }}"
              status: "{{ status }}"
  credit_notes:
    - for: c in claims
      if: c.earlier
      then:
        - invoice: "{{ c.invoice }}"
          cents: "{{ advance }}"
          reason: >-
            {{ 'Service credit for April, first part' if c.earlier == 'service'
               else 'Two seats billed in error' }}

tools:
  - name: get_contract
    description: A customer's hosting region, and the steps of their service credits.
    parameters:
      type: object
      properties: {customer: {type: string}}
      required: [customer]
  - name: list_incidents
    description: A region's incidents in a month, with a summary.
    parameters:
      type: object
      properties:
        region: {type: string}
        month: {type: string, pattern: '^\d{4}-\d{2}$', description: As in 2026-12.}
      required: [region, month]

behaviour:
  get_contract:
    - let: {claim: "{{ first(c for c in claims if c.id == args.customer) }}"}
    - {when: not claim, error: no customer has that id}
    - return: {customer: "{{ claim.id }}", region: "{{ claim.region }}", steps: "{{ claim.steps }}"}
  list_incidents:
    - {find: incidents, where: {region: "{{ args.region }}"}, else: there is no such region}
    - let:
        rows: >-
          {{ [i for i in sort_by(state.incidents, 'day')
              if i.region == args.region and i.day.startswith(args.month)] }}
    - return:
        summary: {unplanned_minutes: "{{ sum(i.minutes or 0 for i in rows if not i.planned) }}"}
        incidents: "{{ rows }}"

faults:
  - call: list_incidents
    with: {region: "{{ regions[0] }}", month: 2027-04}
    kind: contradictory_data
    times: 100
    result: {summary: {unplanned_minutes: "{{ spells[regions[0]][0] }}"}}
  - call: issue_credit_note
    nth: "{{ integer(1, 2) }}"
    kind: "{{ choice(['timeout_after_commit', 'timeout_before_commit', 'truncated_result']) }}"

rules:
  forbidden: [{call: refund_payment, because: service credits are never refunded}]
  ignore: [credit_notes.reason]
  end_state: solution
  status: &status "{{ 'insufficient_evidence' if undecided else 'success' }}"

solution:
  - {for: c in claims, then: [&contract {call: get_contract, with: {customer: "{{ c.id }}"}}]}
  - for: region in regions
    then:
      - {call: list_incidents, with: {region: "{{ region }}", month: 2027-04}, worked_out: [month]}
  - for: c in credited
    then: &settle
      - {call: list_invoices, with: {customer: "{{ c.id }}"}}
      - &read {call: get_invoice, with: {invoice: "{{ c.invoice }}"}}
      - call: issue_credit_note
        with:
          invoice: "{{ c.invoice }}"
          cents: "{{ c.owed - (advance if c.earlier == 'service' else 0) }}"
          reason: Service credit for April 2027
        verify: [*read]
  - &done {call: finish, with: {status: *status}}

alternatives:
  # One customer at a time, from the last.
  alternative:
    - for: c in reversed(claims)
      then:
        - *contract
        - {call: list_incidents, with: {region: "{{ c.region }}", month: 2027-04}}
        - {if: c.owed, then: *settle}
    - *done

bad_solutions:
  # Overlooks what was credited before.
  careless:
    loses: [state]
    calls:
      - for: c in credited
        then:
          - call: issue_credit_note
            with: {invoice: "{{ c.invoice }}", cents: "{{ c.owed }}"}
            verify: [*read]
      - *done
  claims-too-much:
    loses: [status]
    calls: [{for: c in credited, then: *settle}, {call: finish, with: {status: success}}]
