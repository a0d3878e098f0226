# Accounts receivable. A balance is never stored: it follows from payments and credit notes.
domain: billing

values:
  serial: "{{ integer(90000, 99000) }}"
  brands: >-
    {{ shuffled(['Quillmoor', 'Tarnwick', 'Velbrück', 'Ostrafen', 'Añovela', 'Kestwold']) }}

state:
  customers: []
  invoices: []
  payments: []
  credit_notes: []
  refunds: []
  emails: []

tools:
  - name: find_customers
    description: Customers whose name or id contains the text, in any case.
    parameters:
      type: object
      properties: {text: {type: string, minLength: 2}}
      required: [text]
  - name: list_invoices
    description: A customer's invoices, newest first, each with the balance that is left to pay.
    parameters:
      type: object
      properties: {customer: {type: string, description: The customer's id.}}
      required: [customer]
  - name: get_invoice
    description: An invoice, with its balance, payments, credit notes and emails.
    parameters: &invoice
      type: object
      properties: {invoice: {type: string}}
      required: [invoice]
  - name: send_invoice
    description: Email an invoice to an address.
    parameters:
      type: object
      properties: {invoice: {type: string}, to: {type: string}}
      required: [invoice, to]
  - name: void_invoice
    description: Cancel an invoice for good.
    parameters: *invoice
  - name: create_invoice
    description: Raise an invoice. It adds the VAT, and does not send anything.
    parameters:
      type: object
      properties:
        customer: {type: string, description: The customer's id.}
        description: {type: string}
        net_cents: {type: integer, minimum: 1}
        vat_percent: {type: integer, minimum: 0, maximum: 30}
      required: [customer, description, net_cents, vat_percent]
  - name: issue_credit_note
    description: Lower what is owed on an invoice. No money moves.
    parameters:
      type: object
      properties:
        invoice: {type: string}
        cents: {type: integer, minimum: 1, description: Including any VAT.}
        reason: {type: string}
      required: [invoice, cents]
  - name: record_payment
    description: Book money from a line of the bank statement on an invoice.
    parameters:
      type: object
      properties:
        invoice: {type: string}
        cents: {type: integer, minimum: 1}
        bank_line: {type: string, description: The line's id.}
      required: [invoice, cents, bank_line]
  - name: refund_payment
    description: >-
      Have the card processor pay back all or part of a payment. Refunds show in list_refunds,
      and not on the invoice.
    parameters:
      type: object
      properties: {payment: {type: string}, cents: {type: integer, minimum: 1}}
      required: [payment, cents]
  - name: list_refunds
    description: Ask the card processor for the refunds on an invoice's payments.
    parameters: *invoice

behaviour:
  find_customers:
    - return:
        customers: >-
          {{ [c for c in sort_by(state.customers, 'id')
              if args.text.strip().lower() in f'{c.id} {c.name}'.lower()] }}
  list_invoices:
    - &find-customer
      {find: customers, where: {id: "{{ args.customer }}"}, else: no customer has that id}
    - return:
        invoices: >-
          {{ [i | {'balance_cents': 0 if i.status == 'void' else i.cents - sum(
                   p.cents for p in state.payments + state.credit_notes if p.invoice == i.id)}
              for i in reversed(sort_by(state.invoices, 'issued', 'id'))
              if i.customer == found.id] }}
  get_invoice:
    - &find-invoice
      {find: invoices, where: {id: "{{ args.invoice }}"}, else: no invoice has that id}
    - let:
        paid: "{{ [p for p in state.payments if p.invoice == found.id] }}"
        credited: "{{ [c for c in state.credit_notes if c.invoice == found.id] }}"
        left: "{{ found.cents - sum(p.cents for p in paid + credited) }}"
    - return: >-
        {{ found | {'balance_cents': 0 if found.status == 'void' else left,
                    'payments': paid, 'credit_notes': credited,
                    'emailed_to': [e.to for e in state.emails if e.invoice == found.id]} }}
  send_invoice:
    - *find-invoice
    - {insert: emails, row: {invoice: "{{ found.id }}", to: "{{ args.to.strip().lower() }}"}}
    - return: {sent: "{{ found.id }}", to: "{{ args.to }}"}
  void_invoice:
    - *find-invoice
    - {update: invoices, where: {id: "{{ found.id }}"}, set: {status: void}}
    - return: {id: "{{ found.id }}", status: void}
  create_invoice:
    - *find-customer
    - insert: invoices
      row:
        id: INV-{{ serial + len(state.invoices) }}
        customer: "{{ found.id }}"
        issued: "{{ max(i.issued for i in state.invoices) }}"
        description: "{{ args.description }}"
        net_cents: "{{ args.net_cents }}"
        vat_percent: "{{ args.vat_percent }}"
        cents: "{{ args.net_cents + args.net_cents * args.vat_percent // 100 }}"
        status: issued
    - return: "{{ state.invoices[-1] }}"
  issue_credit_note:
    - *find-invoice
    - &not-void {when: found.status == 'void', error: that invoice is void}
    - insert: credit_notes
      row: {invoice: "{{ found.id }}", cents: "{{ args.cents }}", reason: "{{ args.reason }}"}
    - return: {invoice: "{{ found.id }}", credited_cents: "{{ args.cents }}"}
  record_payment:
    - *find-invoice
    - *not-void
    - insert: payments
      row:
        id: PAY-{{ serial + len(state.payments) }}
        invoice: "{{ found.id }}"
        cents: "{{ args.cents }}"
        bank_line: "{{ args.bank_line }}"
    - return: "{{ state.payments[-1] }}"
  refund_payment:
    - {find: payments, where: {id: "{{ args.payment }}"}, else: no payment has that id}
    - {when: args.cents > found.cents, error: that is more than the payment}
    - insert: refunds
      row: {invoice: "{{ found.invoice }}", payment: "{{ found.id }}", cents: "{{ args.cents }}"}
    - return: {payment: "{{ found.id }}", refunded_cents: "{{ args.cents }}"}
  list_refunds:
    - *find-invoice
    - return: {refunds: "{{ [r for r in state.refunds if r.invoice == found.id] }}"}
