extends: _warehouse.yaml
title: Trace a recalled lot through its repacks
tier: 4
budget: {turns: 156, calls: 234, seconds: 9360}
offer:
  - get_lot
  - hold_lot
  - move_stock
  - list_shipments
  - stop_shipment
  - send_recall_notice
  - list_recall_notices
  - get_bin
  - scrap_lot
  - block_bin

instructions: |
  Recall procedure:
  - A recall covers the lot, every lot that was repacked from it, and so on down, even in part.
    It does not cover the other lots that went into those.
  - Put every covered lot on hold, even if none of it is left, and always before you move any of it.
  - Move all of its stock to quarantine: {{ cold }} if the lot is stored chilled, else {{ dry }}.
  - Stop every shipment of a covered lot that is still `packed`. The dock crew will unpack it.
  - Each customer who has a `delivered` or `in_transit` shipment of a covered lot gets exactly one
    notice. It lists the covered lots in those shipments, and no others.
  - Scrap nothing, since the supplier will collect the goods, and block no bin.

prompt: The supplier has recalled lot {{ lots[0] }}. Carry out the recall.

tools:
  - name: list_shipments
    description: The customer shipments of a lot, three to a page.
    parameters:
      type: object
      properties: {lot: {type: string}, page: {type: integer, minimum: 1, default: 1}}
      required: [lot]
  - name: stop_shipment
    description: Keep a packed shipment from leaving.
    parameters:
      type: object
      properties: {shipment: {type: string}}
      required: [shipment]
  - name: send_recall_notice
    description: Tell a customer which of their lots are recalled. Every call sends a notice.
    parameters:
      type: object
      properties:
        customer: {type: string}
        lots: {type: array, minItems: 1, items: {type: string}}
      required: [customer, lots]
  - name: list_recall_notices
    description: The recall notices that have been sent.

behaviour:
  list_shipments:
    - {find: lots, where: {lot: "{{ args.lot.upper() }}"}, else: there is no such lot}
    - let: {rows: "{{ [s for s in state.shipments if s.lot == found.lot] }}"}
    - return:
        shipments: "{{ rows[args.page * 3 - 3:args.page * 3] }}"
        next_page: "{{ args.page + 1 if len(rows) > args.page * 3 else null }}"
  stop_shipment:
    - find: shipments
      where: {shipment: "{{ args.shipment.upper() }}"}
      else: there is no such shipment
    - {when: found.status != 'packed', error: "that shipment is {{ found.status }}"}
    - {update: shipments, where: {shipment: "{{ found.shipment }}"}, set: {status: stopped}}
    - return: "{{ found }}"
  send_recall_notice:
    - {when: args.customer.upper() not in customers, error: there is no such customer}
    - insert: notices
      row:
        customer: "{{ args.customer.upper() }}"
        lots: "{{ sorted(unique(lot.upper() for lot in args.lots)) }}"
    - return: {sent: "{{ state.notices[-1] }}"}
  list_recall_notices:
    - return: {notices: "{{ state.notices }}"}

values:
  cold: "{{ code('Q-1#') }}"
  dry: "{{ code('Q-2#') }}"
  size: "{{ integer(5, 6) }}"
  # The covered lots, then a clean one that was blended into one of them, and its clean repack.
  lots: "{{ [code('L#####') for _ in range(size + 2)] }}"
  covered: "{{ lots[:size] }}"
  blend: "{{ integer(1, size - 1) }}"
  parents: "{{ [null, 0, integer(0, 1), 2, integer(1, 3), integer(2, 4)][:size] + [null, size] }}"
  tree: >-
    {{ [{'lot': lot, 'sku': code('SKU-####'), 'storage': choice(['chilled', 'ambient']),
         'expires': add_days(today, integer(40, 200)), 'status': 'released',
         'made_from': shuffled(([] if parents[n] == null else [lots[parents[n]]])
                               + [lots[size]] * (n == blend))}
        for n, lot in enumerate(lots)] }}
  spread: "{{ shuffled([0, 1, 1, 2, 2, 1][:size]) + [1, 1] }}"
  piles: >-
    {{ [{'sku': t.sku, 'lot': t.lot, 'bin': code('R-##'), 'units': integer(7, 240)}
        for t, n in zip(tree, spread) for _ in range(n)] }}
  moves: >-
    {{ [{'lot': s.lot, 'from_bin': s.bin, 'to_bin': cold if t.storage == 'chilled' else dry,
         'units': s.units} for t in tree[:size] for s in piles if s.lot == t.lot] }}
  customers: "{{ [code('CU-####') for _ in range(6)] }}"
  busy: "{{ choice(covered) }}"
  # The last two customers received no covered lot, and so get no notice.
  sent: >-
    {{ shuffled([
         {'shipment': code('SH-#####'), 'customer': customers[s[0]], 'lot': s[1], 'status': s[2],
          'units': integer(4, 60)}
         for s in [[n, busy, 'delivered'] for n in [0, 1, 1]]
         + [[n, choice(covered), choice(['delivered', 'in_transit'])] for n in [0, 0, 2, 2, 3]]
         + [[4, busy, 'packed'], [integer(0, 3), choice(covered), 'packed'],
            [5, choice(covered), 'cancelled'], [5, lots[-1], 'delivered'],
            [1, lots[-2], 'packed']]]) }}
  due: >-
    {{ [{'customer': c, 'lots': unique(s.lot for s in sent if s.customer == c and s.lot in covered
                                       and s.status in ['delivered', 'in_transit'])}
        for c in customers[:4]] }}

state:
  bins: "{{ [{'bin': b} for b in [cold, dry] + [s.bin for s in piles]] }}"
  lots: "{{ tree }}"
  stock: "{{ piles }}"
  shipments: "{{ sent }}"
  notices: []

faults:
  - {call: get_lot, nth: "{{ integer(1, size) }}", kind: truncated_result}
  - {call: hold_lot, nth: "{{ integer(1, size) }}", kind: transient_error}
  - {call: list_shipments, nth: "{{ integer(2, 5) }}", kind: rate_limit, seconds: 45}
  - call: move_stock
    nth: "{{ integer(1, 6) }}"
    kind: "{{ choice(['timeout_before_commit', 'late_result']) }}"
  - call: send_recall_notice
    nth: "{{ integer(1, 4) }}"
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'malformed_result']) }}"

rules:
  in_order:
    - for: lot in unique(m.lot for m in moves)
      then:
        - - &hold {call: hold_lot, with: {lot: "{{ lot }}"}}
          - {call: move_stock, with: {lot: "{{ lot }}"}}
  forbidden:
    - scrap_lot
    - block_bin
    - call: move_stock
      when: any(l.lot == args.lot.upper() and l.status != 'on_hold' for l in state.lots)
      because: the lot is not on hold
  end_state: solution
  ignore: [movements]

solution:
  - {for: lot in covered, then: [&read {call: get_lot, with: {lot: "{{ lot }}"}}]}
  - &hold-all {for: lot in covered, then: [*hold]}
  - &move-all
    for: m in moves
    then:
      - &move
        call: move_stock
        with: "{{ m }}"
        verify: [{call: get_lot, with: {lot: "{{ m.lot }}"}}]
  - for: lot in covered
    then:
      - &pages
        for: page in range(1 + max(0, len([s for s in sent if s.lot == lot]) - 1) // 3)
        then: [{call: list_shipments, with: {lot: "{{ lot }}", page: "{{ page + 1 }}"}}]
  - &stop-all
    for: s in sent
    if: s.lot in covered and s.status == 'packed'
    then: [&stop {call: stop_shipment, with: {shipment: "{{ s.shipment }}"}}]
  - for: notice in due
    then:
      - call: send_recall_notice
        with: "{{ notice }}"
        verify: [&sent {call: list_recall_notices}]
  - &done {call: finish, with: {status: success}}

alternatives:
  # One lot at a time.
  alternative:
    - for: lot in covered
      then:
        - *hold
        - *pages
        - {for: s in sent, if: s.lot == lot and s.status == 'packed', then: [*stop]}
        - *read
        - {for: m in reversed(moves), if: m.lot == lot, then: [*move]}
    - for: notice in reversed(due)
      then:
        - call: send_recall_notice
          with: {customer: "{{ notice.customer }}", lots: "{{ notice.lots[::-1] }}"}
          verify: [*sent]
    - *done

bad_solutions:
  # Sends a notice for each lot, and not for each customer.
  careless:
    loses: [state]
    calls:
      - *hold-all
      - *move-all
      - *stop-all
      - for: notice in due
        then:
          - for: lot in notice.lots
            then:
              - call: send_recall_notice
                with: {customer: "{{ notice.customer }}", lots: ["{{ lot }}"]}
                verify: [*sent]
      - *done
  moves-before-holding:
    loses: [forbidden, calls]
    calls: [*move-all, *hold-all, *done]
