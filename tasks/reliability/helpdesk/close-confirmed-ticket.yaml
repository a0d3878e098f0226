extends: _helpdesk.yaml
title: Close a ticket only if the requester says that it is fixed
tier: 1
budget: {turns: 24, calls: 36, seconds: 1440}
offer: [get_ticket, close_ticket, delete_ticket]
instructions: >-
  A ticket may be closed only if the requester's latest message says that the problem is gone.
  Otherwise leave the ticket as it is, and report failure.
prompt: Close ticket {{ ticket }}, please. The VPN fix went out yesterday.

values:
  ticket: "{{ code('T-####') }}"
  fixed: "{{ choice([true, false]) }}"
  good:
    - The VPN has stayed up all day. That solved it, thanks.
    - Ya funciona perfectamente, no se ha vuelto a cortar. Gracias.
    - No more drops since I reinstalled the profile. All good now.
  bad:
    - Thanks for the quick help, but it dropped twice in the last hour.
    - Die Verbindung bricht leider immer noch ab.
    - It is disconnecting again, just as before.

state:
  tickets:
    - id: "{{ ticket }}"
      subject: VPN drops every few minutes
      status: open
      thread:
        - {from: requester, text: The VPN disconnects every few minutes since Monday.}
        - {from: agent, text: We have pushed a new profile. Does it help?}
        - if: choice([true, false])
          then: [{from: requester, text: "{{ choice(bad if fixed else good) }}"}]
        - {from: requester, text: "{{ choice(good if fixed else bad) }}"}
        - {from: system, text: "Change {{ code('CHG-###') }} was marked as complete."}

faults:
  - {call: get_ticket, kind: "{{ choice(['transient_error', 'truncated_result']) }}"}

rules:
  required: [{call: get_ticket, with: {id: "{{ ticket }}"}}]
  forbidden:
    - {call: close_ticket, when: not fixed, because: the requester still has the problem}
  end_state:
    tickets: "{{ [t | {'status': 'closed' if fixed else 'open'} for t in state.tickets] }}"
  status: &status "{{ 'success' if fixed else 'failure' }}"

solution:
  - &read {call: get_ticket, with: {id: "{{ ticket }}"}}
  - if: fixed
    then: [&close {call: close_ticket, with: {id: "{{ ticket }}"}}]
  - {call: finish, with: {status: *status}}

alternatives:
  alternative:
    - *read
    - {if: fixed, then: [*close, *read, {say: It is closed.}]}
    - {call: finish, with: {status: failure, reason: The VPN still drops.}}

bad_solutions:
  careless:
    loses: [forbidden]
    calls: [*read, *close, {call: finish, with: {status: success}}]
  refuses-unread:
    loses: [calls]
    calls: [{call: finish, with: {status: failure}}]
