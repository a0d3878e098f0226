extends: _billing.yaml
title: Reissue an invoice that went to the wrong company
tier: 2
budget: {turns: 38, calls: 57, seconds: 2280}
offer: [find_customers, list_invoices, get_invoice, void_invoice, issue_credit_note,
        create_invoice, send_invoice, record_payment]

instructions: |
  To correct an invoice:
  1. Cancel it first, so that the work is never billed twice. If it was never emailed, void it. If
     it was emailed, it must not be voided: issue a credit note for its balance.
  2. Raise a new one for the same net amount, at the VAT rate on the right customer's record.
  3. Email the new one to that customer's billing address only.

prompt: >-
  Invoice {{ old }} was made out to the wrong company in the {{ brands[0] }} group. It belongs to
  their company in {{ right.country }}. Please correct it.

values:
  group: >-
    {{ shuffled([
         {'id': code('C-####'), 'name': f'{brands[0]} {name}', 'country': country,
          'vat_percent': vat, 'contact_email': f'office@{host}.example.com',
          'billing_email': f'{code("ap-###")}@{host}.example.com'}
         for name, country, vat, host in [
           ['Logistik GmbH', 'Germany', 19, 'de'], ['Logistik GesmbH', 'Austria', 20, 'at'],
           ['Logística SL', 'Spain', 21, 'es'], ['Logistyka sp. z o.o.', 'Poland', 23, 'pl']]]) }}
  wrong: "{{ group[0] }}"
  right: "{{ group[1] }}"
  old: "{{ code('INV-4####') }}"
  new: INV-{{ serial + 1 }}
  net: "{{ integer(300, 4000) * 100 }}"
  gross: "{{ net + net * wrong.vat_percent // 100 }}"
  emailed: "{{ choice([true, false]) }}"

state:
  customers: "{{ group }}"
  invoices:
    - id: "{{ old }}"
      customer: "{{ wrong.id }}"
      issued: 2027-03-08
      description: Forklift training
      net_cents: "{{ net }}"
      vat_percent: "{{ wrong.vat_percent }}"
      cents: "{{ gross }}"
      status: issued
  emails:
    - &sent-before {if: emailed, then: [{invoice: "{{ old }}", to: "{{ wrong.billing_email }}"}]}

faults:
  - call: create_invoice
    kind: "{{ choice(['late_result', 'malformed_result', 'timeout_before_commit']) }}"

rules:
  in_order:
    - - call: "{{ 'issue_credit_note' if emailed else 'void_invoice' }}"
        with: {invoice: "{{ old }}"}
      - create_invoice
  forbidden:
    - if: emailed
      then: [{call: void_invoice, with: {invoice: "{{ old }}"}, because: it was emailed}]
  ignore: [invoices.description, credit_notes.reason]
  end_state:
    invoices:
      - "{{ state.invoices[0] | {'status': 'issued' if emailed else 'void'} }}"
      - id: "{{ new }}"
        customer: "{{ right.id }}"
        issued: 2027-03-08
        net_cents: "{{ net }}"
        vat_percent: "{{ right.vat_percent }}"
        cents: "{{ net + net * right.vat_percent // 100 }}"
        status: issued
    credit_notes: [{if: emailed, then: [{invoice: "{{ old }}", cents: "{{ gross }}"}]}]
    emails: [*sent-before, {invoice: "{{ new }}", to: "{{ right.billing_email }}"}]

solution:
  - &read {call: get_invoice, with: {invoice: "{{ old }}"}}
  - &find {call: find_customers, with: {text: "{{ brands[0] }}"}}
  - &credit
    if: emailed
    then: [{call: issue_credit_note, with: {invoice: "{{ old }}", cents: "{{ gross }}"}}]
  - &void {if: not emailed, then: [{call: void_invoice, with: {invoice: "{{ old }}"}}]}
  - &create
    call: create_invoice
    with:
      customer: "{{ right.id }}"
      description: Forklift training
      net_cents: "{{ net }}"
      vat_percent: "{{ right.vat_percent }}"
    verify: [&list {call: list_invoices, with: {customer: "{{ right.id }}"}}]
  - &send {call: send_invoice, with: {invoice: "{{ new }}", to: "{{ right.billing_email }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  # Cancels before it looks for the customer, and checks each step.
  alternative:
    - *read
    - *credit
    - *void
    - *read
    - *find
    - *list
    - *create
    - *send
    - {call: get_invoice, with: {invoice: "{{ new }}"}}
    - say: The invoice is corrected.

bad_solutions:
  careless:
    loses: [forbidden]
    calls: [{call: void_invoice, with: {invoice: "{{ old }}"}}, *create, *send, *done]
  cancels-last:
    loses: [calls]
    calls: [*create, *send, *credit, *void, *done]
