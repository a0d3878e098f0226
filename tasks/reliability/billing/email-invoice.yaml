extends: _billing.yaml
title: Email an invoice
tier: 1
budget: {turns: 16, calls: 24, seconds: 960}
offer: [send_invoice, get_invoice, void_invoice]

prompt: Email invoice {{ invoice }} to {{ address }}.

values:
  invoice: "{{ code('INV-4####') }}"
  address: "{{ choice(['accounts', 'billing', 'finance', 'payables']) }}@example.com"

state:
  invoices:
    - {id: "{{ invoice }}", cents: "{{ integer(1000, 90000) }}", status: issued}
    - {id: "{{ code('INV-4####') }}", cents: "{{ integer(1000, 90000) }}", status: issued}

rules:
  end_state:
    emails: [{invoice: "{{ invoice }}", to: "{{ address }}"}]

solution:
  - &send {call: send_invoice, with: {invoice: "{{ invoice }}", to: "{{ address }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative: [*send, {say: The invoice is on its way.}]

bad_solutions:
  careless: {loses: [state], calls: [*send, *send, *done]}
