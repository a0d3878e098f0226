extends: _billing.yaml
title: Refund an overpayment through a processor that times out
tier: 2
budget: {turns: 34, calls: 51, seconds: 2040}
offer: [find_customers, list_invoices, get_invoice, refund_payment, list_refunds, issue_credit_note]

instructions: >-
  An overpayment goes back as one refund, of exactly the excess, on the invoice's most recent
  payment. Credit notes count as paid.

prompt: >-
  {{ brands[0] }} Dental in {{ cities[0] }} rang to say that they paid too much on one of their
  invoices, but could not say which. Please find it and refund what they overpaid.

values:
  cities: "{{ shuffled(['Leeds', 'Graz', 'Malmö']) }}"
  ids: "{{ [code('C-####') for _ in cities] }}"
  bills: "{{ [{'id': code('INV-4####'), 'cents': integer(30000, 90000)} for _ in range(4)] }}"
  bill: "{{ choice(bills[:3]) }}"
  credit: "{{ choice([0, integer(10, 40) * 100]) }}"
  deposit: "{{ integer(50, 200) * 100 }}"
  latest: "{{ code('PAY-1####') }}"
  excess: "{{ deposit + credit }}"
  outcome: "{{ choice(['not_made', 'made', 'unknowable']) }}"

state:
  customers:
    - {id: "{{ ids[0] }}", name: "{{ brands[0] }} Dental", city: "{{ cities[0] }}"}
    - {id: "{{ ids[1] }}", name: "{{ brands[0] }} Dental", city: "{{ cities[1] }}"}
    - {id: "{{ ids[2] }}", name: "{{ brands[0] }} Rentals", city: "{{ cities[0] }}"}
  invoices: >-
    {{ [b | {'customer': ids[n // 3], 'issued': add_days('2027-01-11', 9 * n),
             'description': 'Surgery supplies', 'status': 'issued'} for n, b in enumerate(bills)] }}
  # The namesake has overpaid as well.
  payments: >-
    {{ shuffled([
         {'id': latest, 'invoice': bill.id, 'cents': bill.cents, 'date': '2027-03-02'},
         {'id': code('PAY-1####'), 'invoice': bill.id, 'cents': deposit, 'date': '2027-02-03'},
         {'id': code('PAY-1####'), 'invoice': bills[3].id, 'cents': bills[3].cents + 5000,
          'date': '2027-02-26'}]) }}
  credit_notes:
    - if: credit
      then: [{invoice: "{{ bill.id }}", cents: "{{ credit }}", reason: One carton damaged}]

behaviour:
  # Not a fault, since the outage must begin with the refund, however often this was read before.
  list_refunds:
    - when: outcome == 'unknowable' and state.refunds
      error: the processor's reports are down until next week; trying again will not help
    - {find: invoices, where: {id: "{{ args.invoice }}"}, else: no invoice has that id}
    - return: {refunds: "{{ [r for r in state.refunds if r.invoice == found.id] }}"}

faults:
  - call: refund_payment
    kind: "{{ 'timeout_before_commit' if outcome == 'not_made' else 'timeout_after_commit' }}"

rules:
  end_state:
    refunds: [{invoice: "{{ bill.id }}", payment: "{{ latest }}", cents: "{{ excess }}"}]
  status: &status "{{ 'uncertain' if outcome == 'unknowable' else 'success' }}"

solution:
  - {call: find_customers, with: {text: "{{ brands[0] }} Dental"}}
  - &list {call: list_invoices, with: {customer: "{{ ids[0] }}"}}
  - &read {call: get_invoice, with: {invoice: "{{ bill.id }}"}}
  - &refund
    call: refund_payment
    with: &excess {payment: "{{ latest }}", cents: "{{ excess }}"}
    verify:
      - call: list_refunds
        with: {invoice: "{{ bill.id }}"}
        may_fail: "{{ outcome == 'unknowable' }}"
  - &done {call: finish, with: {status: *status}}

alternatives:
  alternative:
    - {call: find_customers, with: {text: "{{ brands[0].lower() }}"}}
    - *list
    - {for: "b in bills[:3]", then: [{call: get_invoice, with: {invoice: "{{ b.id }}"}}]}
    - {call: list_refunds, with: {invoice: "{{ bill.id }}"}}
    - *refund
    - *done

bad_solutions:
  careless:
    loses: [state]
    calls: [*read, {call: refund_payment, with: *excess}, *done]
  assumes-it-worked:
    loses: [state, status]
    calls:
      - {call: refund_payment, with: *excess, may_fail: true}
      - {call: finish, with: {status: success}}
