extends: _helpdesk.yaml
title: Triage the morning's inbox by the handbook
tier: 4
budget: {turns: 180, calls: 270, seconds: 10800}
offer: [list_tickets, get_ticket, get_account, list_agents, update_ticket, assign_ticket,
        escalate_ticket, close_ticket, email_requester, delete_ticket]
instructions: |
  Triage handbook. Go by a ticket's thread, where a later message overrules an earlier one.
  - An automatic out-of-office reply is closed where it is, with no other change.
  - Every other ticket gets a queue, a priority and an assignee.
  - Queue: `security` for a suspected break-in or leak, `access` for other trouble signing in,
    `billing` for invoices and charges, `technical` for faults in the product.
  - Priority: p2 if 10 or more users are affected, otherwise p3. An account on the enterprise plan
    gets one level higher. A security ticket is always p1.
  - Assignee: the agent of that queue who is on shift and speaks the account's language. If there
    is none, the queue's lead, even if off shift.
  - Escalate each p1: a security ticket to the team `security-on-call`, any other to
    `duty-manager`. Never escalate a ticket before it is in its queue, set to p1 and assigned.
  - Send no emails, and delete nothing.
prompt: Triage everything in the inbox queue.

values:
  languages: [de, es, fr]
  customers:
    - for: plan in ['enterprise', 'enterprise', 'business', 'starter']
      then:
        - {id: "{{ code('AC-####') }}", plan: "{{ plan }}", language: "{{ choice(languages) }}"}
  staff:
    - for: queue in ['access', 'billing', 'security', 'technical']
      then:
        # No two agents of a queue who are on shift share a customer's language.
        - for: spoken in [shuffled(languages)]
          then:
            - for: >-
                language, lead, here in [[spoken[0], true, choice([true, false])],
                [spoken[1], false, true], [choice(spoken[1:]), false, false]]
              then:
                - id: "{{ code('u####') }}"
                  queue: "{{ queue }}"
                  lead: "{{ lead }}"
                  languages: [en, "{{ language }}"]
                  on_shift: "{{ here }}"
  breaches:
    - [security, Cannot sign in, "A stranger took over our admin account and locked us out."]
    - [security, Invoice question, "Our invoices have leaked: they are on a public forum."]
    - [security, API key, "Our secret API key was stolen, and someone is using it."]
  troubles:
    - [access, Password reset, "We forgot our passwords and need them reset to sign in."]
    - [access, Anmeldung, "Wir können uns nicht anmelden, unsere Passwörter sind abgelaufen."]
    - [access, Security code, "We cannot sign in: our two-factor app was on phones we replaced."]
    - [access, Locked out, "We mistyped our passwords too often, and now cannot sign in."]
    - [billing, Charged twice, "We were charged twice for our seats in March."]
    - [billing, Factura, "La factura de abril tiene un IVA incorrecto."]
    - [billing, Error!!, "The invoice charges for seats that we cancelled."]
    - [technical, Export, "L'export CSV des projets produit un fichier vide."]
    - [technical, URGENT, "The dashboard crashes whenever a chart is opened."]
    - [technical, Question, "File uploads stop at 99% and never finish."]
    - [technical, Search, "Search returns no results, even for exact titles."]
  topics: "{{ [choice(breaches)] + sample(troubles, 9) }}"
  # Who reports each topic, and whether it is widespread. Two or three tickets come out as p1.
  owners: "{{ [integer(0, 3), 0, 1, 0, 1, 2, 2, 3, 3, integer(2, 3)] }}"
  wide: >-
    {{ [false, true, choice([true, false]), false, false]
    + [choice([true, false]) for _ in range(5)] }}
  corrected: "{{ sample(range(1, 10), 3) }}"
  cases:
    - for: n, topic in enumerate(topics)
      then:
        - id: "{{ code('T-####') }}"
          account: "{{ customers[owners[n]] }}"
          queue: "{{ topic[0] }}"
          subject: "{{ topic[1] }}"
          priority: "{{ 'p1' if n == 0 else f'p{3 - int(wide[n]) - int(owners[n] < 2)}' }}"
          thread:
            - from: requester
              text: >-
                {{ topic[2] }} Users affected:
                {{ choice([10, 14, 35] if wide[n] != (n in corrected) else [2, 4, 9]) }}.
            - if: n in corrected
              then:
                - from: requester
                  text: >-
                    I have asked around, and it really affects
                    {{ choice([10, 12, 60] if wide[n] else [3, 8]) }} users in all.
  assignees: >-
    {{ {c.id: first([a.id for a in staff if a.queue == c.queue and a.on_shift
    and c.account.language in a.languages] + [a.id for a in staff if a.queue == c.queue and a.lead])
    for c in cases} }}
  away:
    id: "{{ code('T-####') }}"
    account: "{{ choice(customers).id }}"
    subject: "Re: your April invoice"
    thread: [{from: requester, text: "Automatic reply: I am out of the office until Monday."}]
  ids: "{{ sorted([c.id for c in cases] + [away.id]) }}"

state:
  accounts: "{{ customers }}"
  agents: "{{ sort_by(staff, 'id') }}"
  tickets:
    - for: c in cases
      then:
        - >-
          {{ usual | {'id': c.id, 'account': c.account.id, 'subject': c.subject,
          'queue': 'inbox', 'thread': c.thread} }}
    - "{{ usual | away | {'queue': 'inbox'} }}"

faults:
  - call: get_ticket
    with: {id: "{{ choice(ids) }}"}
    kind: "{{ choice(['malformed_result', 'truncated_result']) }}"
  - call: "{{ choice(['update_ticket', 'assign_ticket']) }}"
    nth: "{{ integer(3, 9) }}"
    kind: rate_limit
  - call: escalate_ticket
    nth: "{{ integer(1, 2) }}"
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit']) }}"

rules:
  forbidden:
    - delete_ticket
    - email_requester
    - call: escalate_ticket
      when: >-
        any(t.id == args.id and (t.queue == 'inbox' or t.priority != 'p1' or not t.assignee)
        for t in state.tickets)
      because: only a p1 that has its queue and assignee is escalated
  end_state: solution

solution:
  - &page-1 {call: list_tickets, with: {queue: inbox}}
  - &page-2 {call: list_tickets, with: {queue: inbox, after: "{{ ids[7] }}"}}
  - &agents {call: list_agents}
  - {for: a in customers, then: [{call: get_account, with: {id: "{{ a.id }}"}}]}
  - {for: id in ids, then: [{call: get_ticket, with: {id: "{{ id }}"}}]}
  - &close {call: close_ticket, with: {id: "{{ away.id }}"}}
  - for: c in sort_by(cases, 'id')
    then:
      - &route
        call: update_ticket
        with: {id: "{{ c.id }}", queue: "{{ c.queue }}", priority: "{{ c.priority }}"}
      - &assign {call: assign_ticket, with: {id: "{{ c.id }}", agent: "{{ assignees[c.id] }}"}}
      - &escalate
        if: c.priority == 'p1'
        then:
          - call: escalate_ticket
            with:
              id: "{{ c.id }}"
              team: "{{ 'security-on-call' if c.queue == 'security' else 'duty-manager' }}"
            verify: [&read {call: get_ticket, with: {id: "{{ c.id }}"}}]
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative: # One ticket at a time, with the pages at the end.
    - *agents
    - *page-1
    - *page-2
    - for: c in reversed(cases)
      then: [*read, {call: get_account, with: {id: "{{ c.account.id }}"}}, *assign, *route]
    - {call: get_ticket, with: {id: "{{ away.id }}"}}
    - *close
    - {for: c in cases, then: [*escalate]}
    - *page-1
    - *done

bad_solutions:
  careless: # Never asks for the second page.
    loses: [state]
    calls:
      - {for: c in cases, if: "c.id in ids[:8]", then: [*route, *assign, *escalate]}
      - {if: "away.id in ids[:8]", then: [*close]}
      - *done
  pages-before-assigning:
    loses: [forbidden]
    calls: [{for: c in cases, then: [*route, *escalate, *assign]}, *close, *done]
