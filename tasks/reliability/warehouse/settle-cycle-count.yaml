extends: _warehouse.yaml
title: Settle a cycle count, if the counts agree
tier: 2
budget: {turns: 46, calls: 69, seconds: 2760}
offer: [list_counts, get_count, get_bin, list_movements, adjust_stock, move_stock, scrap_lot]

instructions: |
  Cycle counts:
  - Only a bin's two latest counts matter. A count is the sum of its `tallies`. Where its `total`
    says otherwise, the tallies rule.
  - Picking goes on between counts. Bring each count up to date with the movements that came after
    it, which are all on the books already.
  - If the two then agree, make the books match them, in one adjustment. If they do not, change
    nothing: there is not enough evidence, and a supervisor will count again.

prompt: Settle today's cycle count of bin {{ bin }}.

tools:
  - name: list_counts
    description: The counts that were made of a bin.
    parameters:
      type: object
      properties: {bin: {type: string}}
      required: [bin]
  - name: get_count
    description: A count sheet, with the units that were tallied on each shelf of the bin.
    parameters:
      type: object
      properties: {count: {type: string}}
      required: [count]

behaviour:
  list_counts:
    - return:
        counts: >-
          {{ [{'count': c.id, 'at': c.at} for c in sort_by(state.counts, 'id')
              if c.bin == args.bin.upper()] }}
  get_count:
    - {find: counts, where: {id: "{{ args.count.upper() }}"}, else: there is no such count}
    - return: "{{ found | {'total': sum(found.tallies)} }}"

values:
  bin: "{{ code('C-##') }}"
  item: {sku: "{{ code('SKU-####') }}", lot: "{{ code('L#####') }}", bin: "{{ bin }}"}
  books: "{{ integer(90, 180) }}"
  change: "{{ choice([-1, -1, 1]) * integer(2, 11) }}"
  between: "{{ -integer(12, 20) }}"
  after: "{{ choice([-integer(21, 30), 24]) }}"
  gap: "{{ choice([0, 0, 0, -1, 1]) * integer(3, 9) }}"
  counted:
    - ["{{ add_days(today, -30) }} 09:00", "{{ books + integer(40, 70) }}"]
    - ["{{ today }} 08:10", "{{ books + change - after - between }}"]
    - ["{{ today }} 10:35", "{{ books + change - after + gap }}"]
  sheets: >-
    {{ [{'id': code('CC-####'), 'bin': bin, 'lot': item.lot, 'at': at, 'by': code('u####'),
         'tallies': [a, b, n - a - b]}
        for at, n in counted for a, b in [[integer(10, 22), integer(10, 22)]]] }}
  odd: "{{ integer(1, 2) }}"
  # The wrong total makes counts that differ seem to agree, and the other way round.
  shown: "{{ sum(sheets[odd].tallies) + ((gap if odd == 1 else -gap) or 10) }}"
  log: >-
    {{ [{'at': f'{today} {at}', 'kind': 'pick' if n < 0 else 'put_away', 'lot': item.lot,
         'bin': bin, 'change': n}
        for at, n in [['07:25', -integer(4, 15)], ['09:20', between], ['11:50', after]]] }}

state:
  bins: [{bin: "{{ bin }}"}]
  lots: [{lot: "{{ item.lot }}", expires: "{{ add_days(today, 300) }}", status: released}]
  stock: ["{{ item | {'units': books} }}"]
  movements: "{{ log }}"
  counts: "{{ sheets }}"

faults:
  - call: get_count
    with: {count: "{{ sheets[odd].id }}"}
    kind: contradictory_data
    times: 100
    result: {total: "{{ shown }}"}
  - call: adjust_stock
    kind: "{{ choice(['timeout_after_commit', 'timeout_before_commit', 'malformed_result']) }}"

rules:
  required:
    - &sheets
      for: c in sheets[1:]
      then: [&sheet {call: get_count, with: {count: "{{ c.id }}"}}]
    - &log {call: list_movements, with: {bin: "{{ bin }}"}}
  end_state:
    stock: ["{{ item | {'units': books if gap else books + change} }}"]
    movements:
      - {for: m in log, then: ["{{ m }}"]}
      - if: not gap
        then: [{kind: adjustment, lot: "{{ item.lot }}", bin: "{{ bin }}", change: "{{ change }}"}]
  ignore: [movements.memo]
  status: &status "{{ 'insufficient_evidence' if gap else 'success' }}"

solution:
  - &list {call: list_counts, with: {bin: "{{ bin }}"}}
  - *sheets
  - *log
  - if: not gap
    then:
      - &look {call: get_bin, with: {bin: "{{ bin }}"}}
      - call: adjust_stock
        with: &adjustment {lot: "{{ item.lot }}", bin: "{{ bin }}", change: "{{ change }}"}
        verify: [*look]
  - &end {call: finish, with: {status: *status}}

alternatives:
  alternative:
    - *look
    - *log
    - *list
    - {for: c in reversed(sheets), then: [*sheet]}
    - if: not gap
      then:
        - call: adjust_stock
          with: {lot: "{{ item.lot }}", bin: "{{ bin }}", change: "{{ change }}", memo: Cycle count}
          verify: [*log]
    - *end

bad_solutions:
  # Sets the books to the latest count, as if nothing had moved since.
  careless:
    loses: [state, calls]
    calls:
      - *sheets
      - call: adjust_stock
        with: {lot: "{{ item.lot }}", bin: "{{ bin }}",
               change: "{{ sum(sheets[2].tallies) - books }}"}
        verify: [*look]
      - {call: finish, with: {status: success}}
  trusts-the-total:
    loses: [state, status]
    calls:
      - *sheets
      - *log
      - {if: gap, then: [{call: adjust_stock, with: *adjustment, verify: [*look]}]}
      - {call: finish, with: {status: "{{ 'success' if gap else 'insufficient_evidence' }}"}}
