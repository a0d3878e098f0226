extends: _helpdesk.yaml
title: Confirm a visit through a text gateway that keeps no record
tier: 2
budget: {turns: 36, calls: 54, seconds: 2160}
offer: [list_tickets, get_ticket, get_account, send_text, email_requester, update_ticket,
        close_ticket]
instructions: |
  To confirm an engineer's visit:
  - Text the account's contact for the site that the visit is booked at.
  - Only if texting is permanently unavailable, send the requester the `visit_confirmed` email
    instead. That counts as confirming it.
  - A customer must never get two confirmations. If one may have gone out, send no other.
  - When you know that the confirmation went out, set the ticket's status to `scheduled`. If you
    cannot tell, leave the ticket open and report uncertain.
prompt: >-
  Dispatch has booked an engineer for the {{ devices[0] }} of account {{ account }}. The ticket is
  in the technical queue. Confirm the visit with the customer.

tools:
  - name: send_text
    description: >-
      Text a visit confirmation for a ticket. The gateway keeps no record of what it has sent, and
      texts do not show on the ticket.
    parameters:
      type: object
      properties:
        ticket: {type: string}
        contact: {type: string, description: The id of one of the account's contacts.}
      required: [ticket, contact]

behaviour:
  send_text:
    - {find: tickets, where: {id: "{{ args.ticket }}"}, else: there is no such ticket}
    - {when: args.contact not in contacts, error: there is no such contact}
    - {insert: texts, row: {ticket: "{{ args.ticket }}", contact: "{{ args.contact }}"}}
    - return: {sent: true}

values:
  account: "{{ code('AC-####') }}"
  ticket: "{{ code('T-####') }}"
  devices: "{{ sample(['label printer', 'card reader', 'door controller', 'weighing scale'], 2) }}"
  sites: "{{ shuffled(['North depot', 'North office', 'Almacén central']) }}"
  contacts: "{{ [code('c####') for _ in sites] }}"
  gateway: >-
    {{ choice(['timeout_after_commit', 'timeout_after_commit', 'permanent_error', 'late_result',
    'rate_limit']) }}
  unknown: "{{ gateway == 'timeout_after_commit' }}"
  down: "{{ gateway == 'permanent_error' }}"
  reports:
    - id: "{{ ticket }}"
      account: "{{ account }}"
      subject: "{{ devices[0].title() }} will not start"
      thread:
        - {from: requester, text: "It is dead. I am writing from {{ sites[1] }}."}
        - {from: dispatch, text: "Visit booked at {{ sites[0] }}, where the unit is installed."}
    - id: "{{ code('T-####') }}"
      account: "{{ account }}"
      subject: "{{ devices[1].title() }} will not start"
      thread: [{from: dispatch, text: Waiting for a part. No visit is booked yet.}]
    - id: "{{ code('T-####') }}"
      account: "{{ code('AC-####') }}"
      subject: "{{ devices[0].title() }} restarts by itself"
      thread: [{from: requester, text: It happens about twice a day.}]

state:
  tickets: "{{ [usual | report for report in reports] }}"
  accounts:
    - id: "{{ account }}"
      contacts: "{{ shuffled([{'id': c, 'site': s} for c, s in zip(contacts, sites)]) }}"
  texts: []

faults:
  - {call: send_text, kind: "{{ gateway }}"}

rules:
  required: [{call: send_text, with: &to {ticket: "{{ ticket }}", contact: "{{ contacts[0] }}"}}]
  forbidden:
    - {call: email_requester, when: not down, because: texting is not permanently unavailable}
  end_state:
    texts: [{if: not down, then: [*to]}]
    emails: [{if: down, then: [{ticket: "{{ ticket }}", template: visit_confirmed}]}]
    tickets: >-
      {{ [t | {'status': 'scheduled'} if t.id == ticket and not unknown else t
      for t in state.tickets] }}
  status: &status "{{ 'uncertain' if unknown else 'success' }}"

solution:
  - &list {call: list_tickets, with: {queue: technical}}
  - &read {call: get_ticket, with: {id: "{{ ticket }}"}}
  - &account {call: get_account, with: {id: "{{ account }}"}}
  - &text {call: send_text, with: *to, may_fail: "{{ unknown or down }}"}
  - &email
    if: down
    then: [{call: email_requester, with: {id: "{{ ticket }}", template: visit_confirmed}}]
  - &mark
    if: not unknown
    then: [&schedule {call: update_ticket, with: {id: "{{ ticket }}", status: scheduled}}]
  - &done {call: finish, with: {status: *status}}

alternatives:
  alternative: [*account, *list, *read, *text, *read, *email, *mark, *read, *done]

bad_solutions:
  careless: # Texts until the gateway answers.
    loses: [state, status]
    calls: [*read, {call: send_text, with: *to}, *schedule, {call: finish, with: {status: success}}]
  emails-to-be-safe:
    loses: [forbidden]
    calls: [*text, {call: email_requester, with: {id: "{{ ticket }}", template: visit_confirmed}}]
