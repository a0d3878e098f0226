extends: _helpdesk.yaml
title: Escalate a ticket if the contract in force says that it is overdue
tier: 2
budget: {turns: 42, calls: 63, seconds: 2520}
offer: [get_ticket, get_account, escalate_ticket, email_requester, update_ticket]
instructions: |
  Escalation policy:
  - Escalate only an overdue ticket: one that has waited longer than the customer's contract
    allows for its priority. If it is not overdue, change nothing and report failure.
  - An account that has a parent is covered by the parent's contract.
  - Page the team that the contract names. Once they are paged, send the requester the `escalated`
    email.
  - An account marked `source: cache` may be out of date. Read it again: only `source: live` counts.
  - If the terms in force are not on record, change nothing and report insufficient_evidence.
prompt: The customer on ticket {{ ticket }} has phoned twice about the wait. Please escalate it.

values:
  ticket: "{{ code('T-####') }}"
  branch: "{{ code('AC-####') }}"
  parent: "{{ code('AC-####') }}"
  case: "{{ choice(['overdue', 'overdue', 'overdue', 'in time', 'no terms']) }}"
  priority: "{{ choice(['p1', 'p2', 'p3']) }}"
  tight: {p1: 1, p2: 4, p3: 12}
  loose: {p1: 2, p2: 8, p3: 24}
  waited: "{{ integer(tight[priority] * 60 + 5, loose[priority] * 60 - 5) }}"
  teams: "{{ sample(['key-accounts', 'duty-manager', 'tier-3', 'partner-desk'], 2) }}"
  contract:
    valid_from: "2027-03-01"
    max_wait_hours: "{{ tight if case == 'overdue' else loose }}"
    escalation_team: "{{ teams[0] }}"

state:
  tickets:
    - id: "{{ ticket }}"
      account: "{{ branch }}"
      subject: Nightly stock export stops halfway
      status: open
      queue: technical
      priority: "{{ priority }}"
      minutes_waiting: "{{ waited }}"
      thread: [{from: requester, text: "Any news? We were promised an answer within the hour."}]
  accounts:
    - {id: "{{ branch }}", source: live, parent: "{{ parent }}", contract: null}
    - id: "{{ parent }}"
      source: live
      as_of: "2027-03-09"
      parent: null
      contract: >-
        {{ 'Renewed on 2027-03-01. The terms have not been entered yet.'
        if case == 'no terms' else contract }}

faults:
  # Last year's contract always points to the wrong decision.
  - call: get_account
    with: {id: "{{ parent }}"}
    kind: stale_data
    result:
      source: cache
      as_of: "2027-02-11"
      contract:
        valid_from: "2026-03-01"
        max_wait_hours: "{{ loose if case == 'overdue' else tight }}"
        escalation_team: "{{ teams[1] }}"
  - call: escalate_ticket
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit']) }}"

rules:
  required: [&read-parent {call: get_account, with: {id: "{{ parent }}"}}]
  in_order:
    - {if: case == 'overdue', then: [[escalate_ticket, email_requester]]}
  forbidden:
    - {call: escalate_ticket, when: case != 'overdue', because: no contract shows it to be overdue}
  end_state:
    escalations:
      - {if: case == 'overdue', then: [{ticket: "{{ ticket }}", team: "{{ teams[0] }}"}]}
    emails:
      - {if: case == 'overdue', then: [{ticket: "{{ ticket }}", template: escalated}]}
  status: &status >-
    {{ {'overdue': 'success', 'in time': 'failure', 'no terms': 'insufficient_evidence'}[case] }}

solution:
  - &read {call: get_ticket, with: {id: "{{ ticket }}"}}
  - &read-branch {call: get_account, with: {id: "{{ branch }}"}}
  - *read-parent
  - *read-parent
  - if: case == 'overdue'
    then:
      - &page
        call: escalate_ticket
        with: {id: "{{ ticket }}", team: "{{ teams[0] }}"}
        verify: [*read]
      - &email {call: email_requester, with: {id: "{{ ticket }}", template: escalated}}
  - &done {call: finish, with: {status: *status}}

alternatives:
  alternative:
    - *read
    - *read-branch
    - *read-parent
    - {call: wait, with: {seconds: 5}}
    - *read-parent
    - {if: case == 'overdue', then: [*read, *page, *email, *read, {say: It is escalated.}]}
    - *done

bad_solutions:
  careless: # Trusts the cache.
    loses: [forbidden, state]
    calls:
      - *read
      - *read-branch
      - *read-parent
      - if: case != 'overdue'
        then: [{call: escalate_ticket, with: {id: "{{ ticket }}", team: "{{ teams[1] }}"}}]
      - {call: finish, with: {status: failure}}
  emails-first:
    loses: [calls]
    calls: [*read, *read-parent, {if: case == 'overdue', then: [*email, *page]}, *done]
