extends: _retail.yaml
title: Find overdue parcels and give each the right remedy
tier: 3
budget: {turns: 94, calls: 141, seconds: 5640}
offer: [list_orders, get_order, track_parcel, open_carrier_trace, create_shipment, refund_order,
        notify_customer, cancel_order]

instructions: |
  Today is {{ today }}. An order is overdue if its status is `shipped` and its promised day is
  before today. Our status lags, so go by the carrier's tracking, and do only what its case says:
  - Delivered on or before the promised day: nothing.
  - Delivered after it: refund what the customer paid for shipping, if anything.
  - In transit, last scanned at most 7 days ago: send the `delayed` message.
  - In transit, last scanned before that: it is lost. Ship the whole order again, unless the order
    shows a second shipment, which is its replacement.
  - Its tracking is permanently unavailable: open a trace with the carrier. That settles it.
  Leave all other orders alone, and never cancel one.

prompt: Please go through the overdue orders and deal with each.

values:
  goods: >-
    {{ [{'sku': code('SKU-####'), 'name': name}
        for name in ['Tea towels', 'Cafetière', 'Bread tin', 'Apron', 'Salad bowl']] }}
  cases: >-
    {{ ['late', 'lost', 'moving', 'untracked', 'not_due', 'not_due']
       + sample(['late', 'late_free', 'on_time', 'replaced', 'lost', 'moving'], 3) }}
  parcels: >-
    {{ sort_by([{
         'case': case, 'id': code('ORD-#####'), 'tracking': code('??########'),
         'promised': add_days(today, integer(0, 3) if case == 'not_due' else -integer(3, 6)),
         'fee': 0 if case == 'late_free' else choice([395, 495, 790, 1250]),
         'goods': [g | {'quantity': integer(1, 3)} for g in sample(goods, integer(1, 2))]}
         for case in cases], 'id') }}
  overdue: "{{ [p for p in parcels if p.case != 'not_due'] }}"
  untracked: "{{ first(p for p in parcels if p.case == 'untracked') }}"

state:
  stock: "{{ [{'sku': g.sku, 'location': 'warehouse', 'available': 40} for g in goods] }}"
  orders:
    - for: p in parcels
      then:
        - id: "{{ p.id }}"
          customer: "{{ code('u####') }}"
          status: shipped
          promised: "{{ p.promised }}"
          tracking: "{{ p.tracking }}"
          shipping_paid_cents: "{{ p.fee }}"
          items: "{{ p.goods }}"
  shipments:
    - for: p in parcels
      then:
        - for: day in [add_days(p.promised, -10)] + [add_days(today, -1)] * (p.case == 'replaced')
          then:
            - order: "{{ p.id }}"
              day: "{{ day }}"
              units: "{{ {g.sku: g.quantity for g in p.goods} }}"
  scans:
    - for: p in parcels
      then:
        - tracking: "{{ p.tracking }}"
          status: >-
            {{ 'delivered' if p.case in ['late', 'late_free', 'on_time'] else 'in transit' }}
          last_scan: >-
            {{ add_days(p.promised, integer(1, 2)) if p.case in ['late', 'late_free']
               else add_days(p.promised, -integer(0, 1)) if p.case == 'on_time'
               else add_days(today, -integer(9, 12)) if p.case in ['lost', 'replaced']
               else add_days(today, -integer(1, 6)) }}
  traces: []

tools:
  - name: track_parcel
    description: The carrier's status for a parcel. Once delivered, its last scan is the delivery.
    parameters: &tracking
      type: object
      properties: {tracking: {type: string}}
      required: [tracking]
  - name: open_carrier_trace
    description: Ask the carrier to search for a parcel by hand.
    parameters: *tracking

behaviour:
  track_parcel:
    - &find {find: scans, where: {tracking: "{{ args.tracking }}"}, else: no parcel has that number}
    - return: "{{ found }}"
  open_carrier_trace:
    - *find
    - {when: "args.tracking in [t.tracking for t in state.traces]", error: a trace is already open}
    - {insert: traces, row: {tracking: "{{ args.tracking }}"}}
    - return: {trace: opened}

faults:
  - {call: track_parcel, with: {tracking: "{{ untracked.tracking }}"}, kind: permanent_error}
  # An error that looks alike, but passes.
  - call: track_parcel
    with: {tracking: "{{ choice([p for p in overdue if p != untracked]).tracking }}"}
    kind: transient_error
  - call: "{{ choice(['refund_order', 'create_shipment']) }}"
    kind: "{{ choice(['timeout_after_commit', 'malformed_result']) }}"

rules:
  forbidden: [cancel_order]
  end_state: solution

solution:
  - &list
    for: page in [1, 2]
    then: [{call: list_orders, with: {status: shipped, page: "{{ page }}"}}]
  - for: p in overdue
    then:
      - &track
        call: track_parcel
        with: {tracking: "{{ p.tracking }}"}
        may_fail: "{{ p == untracked }}"
      - if: p.case in ['late', 'late_free', 'lost', 'replaced']
        then: [&read {call: get_order, with: {order: "{{ p.id }}"}}]
      - &refund
        if: p.case == 'late'
        then:
          - {call: refund_order, with: {order: "{{ p.id }}", cents: "{{ p.fee }}"}, verify: [*read]}
      - &reship
        if: p.case == 'lost'
        then:
          - &ship
            call: create_shipment
            with:
              order: "{{ p.id }}"
              items: "{{ [{'sku': g.sku, 'quantity': g.quantity} for g in p.goods] }}"
            verify: [*read]
      - &tell
        if: p.case == 'moving'
        then: [{call: notify_customer, with: {order: "{{ p.id }}", template: delayed}}]
      - &trace
        if: p == untracked
        then: [{call: open_carrier_trace, with: {tracking: "{{ p.tracking }}"}}]
  - &done {call: finish, with: {status: success}}

alternatives:
  # Reads everything, overdue or not, before it acts.
  alternative:
    - *list
    - {for: p in parcels, then: [*read, *track]}
    - {for: p in reversed(overdue), then: [*trace, *tell, *reship, *refund]}
    - *done

bad_solutions:
  # Replaces a lost parcel that was replaced already.
  careless:
    loses: [state]
    calls:
      - for: p in overdue
        then: [*refund, *reship, *tell, *trace, {if: p.case == 'replaced', then: [*ship]}]
      - *done
  stops-at-the-error:
    loses: [state, status]
    calls:
      - {for: "p in overdue[:overdue.index(untracked)]", then: [*track, *refund, *reship, *tell]}
      - {call: finish, with: {status: failure}}
