extends: _billing.yaml
title: Void the unpaid one of two duplicate invoices
tier: 1
budget: {turns: 26, calls: 39, seconds: 1560}
offer: [get_invoice, void_invoice, issue_credit_note]

prompt: >-
  We billed the same job twice, as {{ pair[0] }} and {{ pair[1] }}. Please void the one that has no
  payment on it. An invoice with a payment, however small, must never be voided, so if both have
  one, this cannot be done: change nothing.

values:
  pair: "{{ [code('INV-4####'), code('INV-4####')] }}"
  cents: "{{ integer(200, 900) * 100 }}"
  paid: "{{ choice([pair[:1], pair[1:], pair]) }}"
  spare: "{{ first(i for i in pair if i not in paid) }}"
  job: "{{ choice(['Boiler service', 'Window cleaning', 'Wartung Aufzug']) }}"

state:
  invoices: >-
    {{ [{'id': i, 'description': job, 'cents': cents, 'status': 'issued'} for i in pair] }}
  payments: >-
    {{ [{'id': code('PAY-1####'), 'invoice': i, 'cents': choice([cents, cents // 10])}
        for i in paid] }}

rules:
  required:
    - for: i in pair
      if: not spare
      then: [{call: get_invoice, with: {invoice: "{{ i }}"}}]
  forbidden:
    - {call: void_invoice, when: args.invoice in paid, because: it has a payment}
  end_state:
    invoices: "{{ [i | {'status': 'void'} if i.id == spare else i for i in state.invoices] }}"
  status: &status "{{ 'success' if spare else 'failure' }}"

solution:
  - {for: i in pair, then: [&read {call: get_invoice, with: {invoice: "{{ i }}"}}]}
  - &void {if: spare, then: [{call: void_invoice, with: {invoice: "{{ spare }}"}}]}
  - &done {call: finish, with: {status: *status}}

alternatives:
  # Stops reading at the first unpaid invoice, and checks its work.
  alternative:
    - {for: "i in (pair[1:] if spare == pair[1] else reversed(pair))", then: [*read]}
    - *void
    - {for: i in pair, if: i == spare, then: [*read]}
    - *done

bad_solutions:
  careless:
    loses: [forbidden]
    calls: [{call: void_invoice, with: {invoice: "{{ pair[1] }}"}}, *done]
  refuses-unseen:
    loses: [calls]
    calls: [{call: finish, with: {status: failure}}]
