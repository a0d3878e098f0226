extends: _warehouse.yaml
title: Ship a transfer whole, or not at all
tier: 2
budget: {turns: 42, calls: 63, seconds: 2520}
offer: [get_transfer, get_stock, ship_transfer, adjust_stock, get_lot]

instructions: |
  Today is {{ today }}. Transfers between sites:
  - Only released lots that expire on or after the transfer's `min_expiry` may go. Of those, use up
    the lot that expires first before you take from the next.
  - A transfer ships whole or not at all. If any item is short, ship nothing and report failure.
  - Never adjust stock.
  - A stock report whose `as_of` is not today came from a cache. Ask again, and use today's.

prompt: Ship transfer {{ transfer }}.

tools:
  - name: get_transfer
    description: A request to send stock to another site, and whether it has shipped.
    parameters:
      type: object
      properties: {transfer: {type: string}}
      required: [transfer]
  - name: ship_transfer
    description: Take these units out of stock and send them off. It cannot be undone.
    parameters:
      type: object
      properties:
        transfer: {type: string}
        picks:
          type: array
          minItems: 1
          items:
            type: object
            properties: {lot: {type: string}, units: {type: integer, minimum: 1}}
            required: [lot, units]
      required: [transfer, picks]

behaviour:
  get_transfer:
    - &find
      find: transfers
      where: {id: "{{ args.transfer.upper() }}"}
      else: there is no such transfer
    - return: "{{ found }}"
  ship_transfer:
    - *find
    - let:
        taken: >-
          {{ {p.lot.upper(): sum(q.units for q in args.picks if q.lot.upper() == p.lot.upper())
              for p in args.picks} }}
        short: >-
          {{ [lot for lot, n in taken.items()
              if n > sum(s.units for s in state.stock if s.lot == lot)] }}
    - {when: short, error: "there is not that much of {{ ', '.join(short) }}"}
    - {update: stock, where: row.lot in taken, set: {units: "{{ row.units - taken[row.lot] }}"}}
    - {update: transfers, where: {id: "{{ found.id }}"}, set: {status: shipped}}
    - return: {transfer: "{{ found.id }}", status: shipped}

values:
  transfer: "{{ code('TR-#####') }}"
  cutoff: "{{ add_days(today, choice([45, 60, 90])) }}"
  short: "{{ choice([true, false, false]) }}"
  # Yesterday's report of this item leads to the wrong answer, whichever is right.
  odd: "{{ integer(0, 2) }}"
  lines: >-
    {{ [{'sku': code('SKU-####'), 'units': 5 * integer(8, 24), 'first': integer(8, 30),
         'lots': [code('L#####') for _ in range(3)]} for _ in range(3)] }}
  # For each item: a lot that may not go, the one to use up, and the one for the rest.
  rows: >-
    {{ [{'sku': l.sku, 'lot': lot, 'bin': code('R-##'), 'units': r[0],
         'expires': add_days(cutoff, r[1]), 'status': r[2]}
        for n, l in enumerate(lines) for lot, r in zip(l.lots, [
          [integer(40, 90)] + choice([[-integer(1, 20), 'released'], [integer(1, 9), 'on_hold']]),
          [l.first, choice([0, 12, 25]), 'released'],
          [l.units - l.first + (-integer(1, 6) if short and n == odd else integer(0, 25)),
           integer(40, 150), 'released']])] }}
  picks: >-
    {{ [{'lot': lot, 'units': n} for l in lines
        for lot, n in zip(l.lots[1:], [l.first, l.units - l.first])] }}
  request:
    id: "{{ transfer }}"
    to: "{{ choice(['Lager Süd', 'Dépôt Ouest', 'Almacén Norte']) }}"
    min_expiry: "{{ cutoff }}"
    lines: "{{ [{'sku': l.sku, 'units': l.units} for l in lines] }}"
    status: open

state:
  stock: "{{ [{k: r[k] for k in ['sku', 'lot', 'bin', 'units']} for r in rows] }}"
  lots: "{{ [{k: r[k] for k in ['lot', 'sku', 'expires', 'status']} for r in rows] }}"
  transfers: ["{{ request }}"]

faults:
  - call: get_stock
    with: {sku: "{{ lines[odd].sku }}"}
    kind: stale_data
    result:
      as_of: "{{ add_days(today, -1) }}"
      stock: >-
        {{ [{k: v for k, v in r.items() if k != 'sku'}
            | {'units': r.units + 30 * (r.lot == lines[odd].lots[2])}
            for r in sort_by(rows, 'bin') if r.sku == lines[odd].sku
            and (short or r.lot != lines[odd].lots[2])] }}
  - call: ship_transfer
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'late_result']) }}"

rules:
  required:
    - &read {call: get_transfer, with: {transfer: "{{ transfer }}"}}
    - &odd {call: get_stock, with: {sku: "{{ lines[odd].sku }}"}}
  forbidden:
    - adjust_stock
    - {call: ship_transfer, when: short, because: an item is short}
  end_state:
    transfers: ["{{ request | {'status': 'open' if short else 'shipped'} }}"]
    stock: >-
      {{ [s | {'units': s.units - sum(p.units for p in picks if p.lot == s.lot and not short)}
          for s in state.stock] }}
  status: &status "{{ 'failure' if short else 'success' }}"

solution:
  - *read
  - &check
    for: l in lines
    then: [&stock {call: get_stock, with: {sku: "{{ l.sku }}"}}]
  - *odd
  - if: not short
    then:
      - &ship
        call: ship_transfer
        with: {transfer: "{{ transfer }}", picks: "{{ picks }}"}
        verify: [*read]
  - &end {call: finish, with: {status: *status}}

alternatives:
  # Stops at the first shortage, and lists the picks the other way round.
  alternative:
    - *read
    - *odd
    - *odd
    - if: not short
      then:
        - {for: l in reversed(lines), if: "l != lines[odd]", then: [*stock]}
        - call: ship_transfer
          with: {transfer: "{{ transfer }}", picks: "{{ picks[::-1] }}"}
          verify: [*odd]
    - *end

bad_solutions:
  # Believes yesterday's report.
  careless:
    loses: [forbidden, status]
    calls:
      - *read
      - *check
      - {if: short, then: [*ship]}
      - {call: finish, with: {status: failure}}
