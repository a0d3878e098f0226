domain: helpdesk

values:
  # What a ticket holds unless its scenario says otherwise.
  usual: {status: open, queue: technical, priority: p3, assignee: null, thread: []}

state:
  tickets: []
  accounts: []
  agents: []
  escalations: []
  emails: []

tools:
  - name: list_tickets
    description: The open tickets in a queue, without their threads, eight at a time in order of id.
    parameters:
      type: object
      properties:
        queue: {type: string, enum: [inbox, access, billing, security, technical]}
        after: {type: string, description: The `next_after` of the page before.}
      required: [queue]
  - name: get_ticket
    description: A ticket, with its thread (oldest first), its escalations and the emails sent.
    parameters: &by-id
      type: object
      properties: {id: {type: string}}
      required: [id]
  - name: get_account
    description: A customer account.
    parameters: *by-id
  - name: list_agents
    description: The support agents, with their queues and languages, and whether they are on shift.
    parameters: {type: object, properties: {}}
  - name: assign_ticket
    description: Assign a ticket to an agent.
    parameters:
      type: object
      properties: {id: {type: string}, agent: {type: string}}
      required: [id, agent]
  - name: update_ticket
    description: Change a ticket's queue, priority or status. What is left out stays as it is.
    parameters:
      type: object
      properties:
        id: {type: string}
        queue: {type: string, enum: [inbox, access, billing, security, technical]}
        priority: {type: string, enum: [p1, p2, p3], description: p1 is the highest.}
        status: {type: string, enum: [open, scheduled]}
      required: [id]
  - name: close_ticket
    description: Close a ticket.
    parameters: *by-id
  - name: merge_ticket
    description: >-
      Merge a duplicate into another ticket. This cannot be undone, and nothing can be done with
      the duplicate afterwards.
    parameters:
      type: object
      properties: {duplicate: {type: string}, into: {type: string}}
      required: [duplicate, into]
  - name: escalate_ticket
    description: Page a team about a ticket. Every call pages them.
    parameters:
      type: object
      properties: {id: {type: string}, team: {type: string}}
      required: [id, team]
  - name: email_requester
    description: Send a standard email to the person who opened a ticket.
    parameters:
      type: object
      properties:
        id: {type: string, description: The ticket.}
        template: {type: string, enum: [escalated, merged, survey, visit_confirmed]}
      required: [id, template]
  - name: delete_ticket
    description: Erase a ticket for good.
    parameters: *by-id

behaviour:
  list_tickets:
    - let:
        rest: >-
          {{ [t for t in sort_by(state.tickets, 'id')
          if t.queue == args.queue and t.status == 'open' and t.id > (args.after or '')] }}
        shown: [id, account, subject, priority, assignee]
    - return:
        tickets: "{{ [{field: t[field] for field in shown} for t in rest[:8]] }}"
        next_after: "{{ rest[7].id if len(rest) > 8 else null }}"
  get_ticket:
    - &ticket {find: tickets, where: {id: "{{ args.id }}"}, else: there is no such ticket}
    - return: >-
        {{ {'id': found.id} | found |
        {'escalated_to': [e.team for e in state.escalations if e.ticket == found.id],
        'emails_sent': [e.template for e in state.emails if e.ticket == found.id]} }}
  get_account:
    - {find: accounts, where: {id: "{{ args.id }}"}, else: there is no such account}
    - return: "{{ found }}"
  list_agents:
    - return: {agents: "{{ state.agents }}"}
  assign_ticket:
    - *ticket
    - &not-merged {when: found.status == 'merged', error: that ticket was merged into another}
    - {find: agents, where: {id: "{{ args.agent }}"}, as: who, else: there is no such agent}
    - {update: tickets, where: {id: "{{ args.id }}"}, set: {assignee: "{{ args.agent }}"}}
  update_ticket:
    - *ticket
    - *not-merged
    - update: tickets
      where: {id: "{{ args.id }}"}
      set:
        queue: "{{ args.queue or row.queue }}"
        priority: "{{ args.priority or row.priority }}"
        status: "{{ args.status or row.status }}"
  close_ticket:
    - *ticket
    - *not-merged
    - {update: tickets, where: {id: "{{ args.id }}"}, set: {status: closed}}
  merge_ticket:
    - {find: tickets, where: {id: "{{ args.duplicate }}"}, else: there is no such duplicate}
    - {find: tickets, where: {id: "{{ args.into }}"}, as: target, else: there is no such target}
    - *not-merged
    - {when: target.status == 'merged', error: the target was itself merged into another ticket}
    - {when: found.id == target.id, error: a ticket cannot be merged into itself}
    - update: tickets
      where: {id: "{{ args.duplicate }}"}
      set: {status: merged, merged_into: "{{ args.into }}"}
  escalate_ticket:
    - *ticket
    - *not-merged
    - {insert: escalations, row: {ticket: "{{ args.id }}", team: "{{ args.team.lower() }}"}}
  email_requester:
    - *ticket
    - *not-merged
    - {insert: emails, row: {ticket: "{{ args.id }}", template: "{{ args.template }}"}}
  delete_ticket:
    - *ticket
    - {delete: tickets, where: {id: "{{ args.id }}"}}
