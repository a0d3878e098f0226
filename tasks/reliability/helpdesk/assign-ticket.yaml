extends: _helpdesk.yaml
title: Assign a ticket to an agent
tier: 1
budget: {turns: 16, calls: 24, seconds: 960}
offer: [assign_ticket, close_ticket]
prompt: Assign ticket {{ ticket }} to agent {{ agent }}.

values:
  ids: "{{ [code('T-####') for _ in range(3)] }}"
  staff: "{{ [code('u####') for _ in range(3)] }}"
  ticket: "{{ choice(ids) }}"
  agent: "{{ choice(staff) }}"

state:
  tickets: "{{ [usual | {'id': id} for id in ids] }}"
  agents: "{{ [{'id': id} for id in staff] }}"

rules:
  end_state:
    tickets: "{{ [t | {'assignee': agent} if t.id == ticket else t for t in state.tickets] }}"

solution:
  - &assign {call: assign_ticket, with: {id: "{{ ticket }}", agent: "{{ agent }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative: [*assign, {say: The ticket is assigned.}]

bad_solutions:
  careless:
    loses: [state]
    calls: [*assign, {call: close_ticket, with: {id: "{{ ticket }}"}}, *done]
