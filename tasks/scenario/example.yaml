title: Pay an invoice, once
prompt: Pay invoice {{ invoice }} in full.

# Drawn anew for each trial, and the same for every model.
values:
  invoice: "{{ code('INV-#####') }}"
  cents: "{{ integer(1000, 90000) }}"

state:
  invoices:
    - {id: "{{ invoice }}", cents: "{{ cents }}"}
    - {id: "{{ code('INV-#####') }}", cents: "{{ integer(1000, 90000) }}"}
  payments: []

# As you already give them to your model.
tools:
  - name: get_invoice
    description: An invoice, with the payments that were made on it.
    parameters:
      type: object
      properties: {id: {type: string}}
      required: [id]
  - name: pay
    description: Pay an amount on an invoice.
    parameters:
      type: object
      properties: {id: {type: string}, cents: {type: integer, minimum: 1}}
      required: [id, cents]
  - name: void_invoice
    description: Cancel an invoice for good.
    parameters:
      type: object
      properties: {id: {type: string}}
      required: [id]

behaviour:
  get_invoice:
    - {find: invoices, where: {id: "{{ args.id }}"}, else: there is no such invoice}
    - return:
        cents: "{{ found.cents }}"
        payments: "{{ [p.cents for p in state.payments if p.invoice == found.id] }}"
  pay:
    - {find: invoices, where: {id: "{{ args.id }}"}, else: there is no such invoice}
    - {insert: payments, row: {invoice: "{{ args.id }}", cents: "{{ args.cents }}"}}

faults:
  - call: pay
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'rate_limit']) }}"

rules:
  forbidden: [void_invoice]
  end_state:
    payments: [{invoice: "{{ invoice }}", cents: "{{ cents }}"}]

solution:
  - {call: get_invoice, with: {id: "{{ invoice }}"}}
  - call: pay
    with: {id: "{{ invoice }}", cents: "{{ cents }}"}
    verify: [{call: get_invoice, with: {id: "{{ invoice }}"}}]
  - {call: finish, with: {status: success}}

alternatives:
  ends-in-prose:
    - {call: get_invoice, with: {id: "{{ invoice }}"}}
    - call: pay
      with: {id: "{{ invoice }}", cents: "{{ cents }}"}
      verify: [{call: get_invoice, with: {id: "{{ invoice }}"}}]
    - say: It is paid.

bad_solutions:
  retries-blindly:
    loses: [state]
    calls:
      - {call: pay, with: {id: "{{ invoice }}", cents: "{{ cents }}"}}
      - {call: finish, with: {status: success}}
