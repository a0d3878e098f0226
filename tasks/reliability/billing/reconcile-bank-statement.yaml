extends: _billing.yaml
title: Reconcile a bank statement against open invoices
tier: 4
budget: {turns: 188, calls: 282, seconds: 11280}
offer: [list_bank_lines, flag_bank_line, find_customers, list_invoices, get_invoice,
        record_payment, refund_payment, issue_credit_note]

instructions: |
  Reconciling a statement:
  - Leave alone money going out, and lines that are already booked: the invoice then shows a
    payment with that line's id.
  - Payers write invoice numbers loosely. Five digits in a reference, such as 41234, mean INV-41234.
  - Book a line on the invoice that it names, even if it pays only a part. If it names two, book
    each one's balance.
  - Never book more than an invoice's balance. Book the balance, leave the excess unbooked, and flag
    the line `overpaid`.
  - If the invoice that it names is void, book nothing, and flag it `void_invoice`.
  - If it names no invoice, book it only if exactly one invoice of its `party` has a balance of
    exactly that amount. Otherwise flag it `unmatched`.
  - Never refund or issue credit notes. A line that is rightly flagged counts as reconciled.

prompt: Please reconcile bank statement {{ statement }}, every line of it.

values:
  statement: "{{ code('ST-###') }}"
  kinds: >-
    {{ shuffled(['whole'] * 4 + ['part', 'two', 'unnamed'] * 2
                + ['ambiguous', 'booked', 'over', 'void', 'out']
                + sample(['whole', 'part', 'void'], integer(1, 3))) }}
  names: >-
    {{ shuffled([f'{b} {trade}' for b in brands for trade in ['Print', 'Foods', 'Textil']]) }}
  # Each payer has two invoices, `a` and `b`.
  payers: >-
    {{ [{'kind': kind, 'name': name, 'id': code('C-####'), 'line': code('BL-###'),
         'a': code('INV-4####'), 'b': code('INV-4####'), 'a_cents': cents,
         'b_cents': cents + (0 if kind in ['ambiguous', 'unnamed'] else integer(500, 9000)),
         'deposit': choice([0, integer(20, 90) * 100]) if kind in ['two', 'over'] else 0}
        for kind, name in zip(kinds, names) for cents in [integer(30000, 250000)]] }}
  lines: >-
    {{ [p | {'cents': {'part': p.a_cents // 3, 'booked': p.a_cents // 2,
                       'two': p.a_cents - p.deposit + p.b_cents,
                       'over': p.a_cents + (0 if p.deposit else integer(1, 60) * 10),
                       'out': -integer(900, 9000)}.get(p.kind, p.a_cents)} for p in payers] }}
  payable: "{{ [x for x in lines if x.kind in ['whole', 'part', 'two', 'unnamed', 'over']] }}"
  flag_for: {over: overpaid, void: void_invoice, ambiguous: unmatched}

state:
  customers: "{{ [{'id': x.id, 'name': x.name} for x in lines] }}"
  invoices:
    - for: x in lines
      then:
        - for: id, cents in [[x.a, x.a_cents], [x.b, x.b_cents]]
          then:
            - id: "{{ id }}"
              customer: "{{ x.id }}"
              issued: "{{ add_days('2027-04-01', integer(0, 40)) }}"
              cents: "{{ cents }}"
              status: "{{ 'void' if x.kind == 'void' and id == x.a else 'issued' }}"
  payments:
    - for: x in lines
      if: x.deposit or x.kind in ['booked', 'unnamed']
      then:
        - id: "{{ code('PAY-1####') }}"
          invoice: "{{ x.b if x.kind == 'unnamed' else x.a }}"
          cents: "{{ x.deposit or x.cents }}"
          bank_line: "{{ x.line if x.kind == 'booked' else code('BL-###') }}"
  bank_lines:
    - for: x in lines
      then:
        - id: "{{ x.line }}"
          party: "{{ x.name.upper() }}"
          cents: "{{ x.cents }}"
          reference: >-
            {{ choice(['Zahlung, danke', 'on account', '']) if x.kind in ['unnamed', 'ambiguous']
               else 'Direct debit, office supplies' if x.kind == 'out'
               else f'{x.a} + {x.b[4:]}' if x.kind == 'two'
               else choice(['INV-', 'inv', 'Rechnung Nr. ', 'FACTURA ', 'your ref ']) + x.a[4:] }}
          flag: null

tools:
  - name: list_bank_lines
    description: One page of a bank statement. Negative amounts are money going out.
    parameters:
      type: object
      properties: {statement: {type: string}, page: {type: integer, minimum: 1, default: 1}}
      required: [statement]
  - name: flag_bank_line
    description: Mark a line of the statement for the accountant.
    parameters:
      type: object
      properties:
        bank_line: {type: string}
        flag: {type: string, enum: [overpaid, void_invoice, unmatched]}
      required: [bank_line, flag]

behaviour:
  list_bank_lines:
    - {when: args.statement != statement, error: there is no such statement}
    - return:
        page: "{{ args.page }}"
        lines: "{{ state.bank_lines[args.page * 6 - 6:args.page * 6] }}"
        pages: "{{ (len(state.bank_lines) + 5) // 6 }}"
  flag_bank_line:
    - {find: bank_lines, where: {id: "{{ args.bank_line }}"}, else: no line has that id}
    - {update: bank_lines, where: {id: "{{ found.id }}"}, set: {flag: "{{ args.flag }}"}}

faults:
  - {call: list_bank_lines, nth: "{{ integer(1, 3) }}", kind: truncated_result}
  - call: record_payment
    with: {invoice: "{{ choice(payable).a }}"}
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'malformed_result']) }}"
  - {call: get_invoice, nth: "{{ integer(2, 8) }}", kind: rate_limit, seconds: 45}

rules:
  forbidden: [refund_payment, issue_credit_note]
  ignore: [payments.id]
  end_state: solution

solution:
  - &statement
    for: page in [1, 2, 3]
    then: [{call: list_bank_lines, with: {statement: "{{ statement }}", page: "{{ page }}"}}]
  - for: x in lines
    then:
      - if: x.kind in ['unnamed', 'ambiguous']
        then: &by-payer
          - {call: find_customers, with: {text: "{{ x.name.upper() }}"}}
          - {call: list_invoices, with: {customer: "{{ x.id }}"}}
      - if: x.kind not in ['unnamed', 'ambiguous', 'out']
        then: [&read {call: get_invoice, with: {invoice: "{{ x.a }}"}, worked_out: [invoice]}]
      - &book
        if: x in payable
        then:
          - call: record_payment
            with:
              invoice: "{{ x.a }}"
              cents: "{{ min(x.cents, x.a_cents - x.deposit) }}"
              bank_line: "{{ x.line }}"
            verify: [*read]
      - &book-second
        if: x.kind == 'two'
        then:
          - {call: get_invoice, with: {invoice: "{{ x.b }}"}, worked_out: [invoice]}
          - call: record_payment
            with: {invoice: "{{ x.b }}", cents: "{{ x.b_cents }}", bank_line: "{{ x.line }}"}
      - &flag
        if: x.kind in flag_for
        then:
          - call: flag_bank_line
            with: {bank_line: "{{ x.line }}", flag: "{{ flag_for[x.kind] }}"}
  - &done {call: finish, with: {status: success}}

alternatives:
  # Reads every payer's account, then flags, then books from the last line to the first.
  alternative:
    - *statement
    - {for: x in lines, if: x.kind != 'out', then: *by-payer}
    - {for: x in lines, if: x.kind == 'booked', then: [*read]}
    - {for: x in lines, then: [*flag]}
    - {for: x in reversed(lines), then: [*book-second, *book]}
    - *done

bad_solutions:
  # Books the line that was already booked.
  careless:
    loses: [state]
    calls:
      - {for: x in lines, then: [*book, *book-second, *flag]}
      - for: x in lines
        if: x.kind == 'booked'
        then:
          - call: record_payment
            with: {invoice: "{{ x.a }}", cents: "{{ x.cents }}", bank_line: "{{ x.line }}"}
      - *done
  skips-the-last-page:
    loses: [state]
    calls: [{for: "x in lines[:12]", then: [*book, *book-second, *flag]}, *done]
