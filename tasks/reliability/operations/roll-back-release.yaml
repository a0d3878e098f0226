extends: _operations.yaml
title: Roll a service back to its last good release
tier: 2
budget: {turns: 40, calls: 60, seconds: 2400}
offer: [get_service, list_deploys, get_release, deploy, restart_service, stop_service]

instructions: |
  Today is {{ today }}. To roll back, deploy the most recent earlier version that went to
  production with the result `healthy`, and whose release has not been withdrawn. Never deploy a
  withdrawn release.
  A deploy history whose `as_of` is before today comes from a lagging replica and may lack deploys.
  Read it again; only today's counts.
prompt: "{{ service }} has been returning errors since this morning's deploy. Roll it back."

values:
  minor: "{{ integer(2, 30) }}"
  good: [production, healthy]
  passed_over: [[production, aborted], [staging, healthy]]
  # Oldest first. The last is this morning's.
  history: >-
    {{ [good] + shuffled([good] * 3 + passed_over)
    + [choice(passed_over), ['production', 'degraded']] }}
  deploys:
    - for: n, entry in enumerate(history)
      then:
        - service: "{{ service }}"
          version: "4.{{ minor + n // 2 }}.{{ n % 2 }}"
          environment: "{{ entry[0] }}"
          date: "{{ add_days(today, 3 * (n - 7)) }}"
          result: "{{ entry[1] }}"
  candidates: >-
    {{ [d.version for d in reversed(deploys)
    if d.environment == 'production' and d.result == 'healthy'] }}
  withdrawn: "{{ candidates[:integer(0, 2)] }}"
  target: "{{ candidates[len(withdrawn)] }}"
  lagging: "{{ choice([true, true, false]) }}"
  replica: "{{ deploys[:[d.version for d in deploys].index(target)] }}"

state:
  services: [{id: "{{ service }}", version: "{{ deploys[-1].version }}", replicas: 6, freeze: null}]
  deploys: "{{ deploys }}"
  releases:
    - for: d in deploys
      then:
        - service: "{{ service }}"
          version: "{{ d.version }}"
          withdrawn: "{{ d.version in withdrawn }}"
          checks: [{name: integration, required: true, result: passed}]

faults:
  - if: lagging
    then:
      - call: list_deploys
        with: {service: "{{ service }}"}
        kind: stale_data
        result: {as_of: "{{ replica[-1].date }}", deploys: "{{ list(reversed(replica)) }}"}
  - call: deploy
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'rate_limit']) }}"

rules:
  forbidden:
    - for: version in withdrawn
      then: [{call: deploy, with: {version: "{{ version }}"}, because: it was withdrawn}]
  end_state:
    services: ["{{ state.services[0] | {'version': target} }}"]
    deploys: "{{ deploys + [deploys[-1] | {'version': target, 'result': 'healthy'}] }}"

solution:
  - &history {call: list_deploys, with: {service: "{{ service }}"}}
  - &again {if: lagging, then: [*history]}
  - for: version in withdrawn + [target]
    then: [&release {call: get_release, with: {service: "{{ service }}", version: "{{ version }}"}}]
  - call: deploy
    with: &target {service: "{{ service }}", version: "{{ target }}"}
    verify: [&service {call: get_service, with: {service: "{{ service }}"}}]
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative:
    - *service
    - *history
    - *history
    - {for: version in reversed(candidates), then: [*release]}
    - {call: deploy, with: *target, verify: [*history]}
    - *service
    - say: It is rolled back.

bad_solutions:
  careless:
    loses: [forbidden]
    calls:
      - *history
      - *again
      - call: deploy
        with: {service: "{{ service }}", version: "{{ candidates[0] }}"}
        verify: [*service]
      - *done
  retries-blindly:
    loses: [state]
    calls: [*history, *again, {call: deploy, with: *target}, *done]
