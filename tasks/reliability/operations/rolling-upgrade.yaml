extends: _operations.yaml
title: Upgrade a cluster, one node at a time
tier: 4
budget: {turns: 176, calls: 264, seconds: 10560}
offer: [list_nodes, drain_node, install_version, check_node, enable_node, move_leader, remove_node]

instructions: |
  Runbook for a rolling upgrade:
  1. Leave alone the nodes that are pinned, and those that are on the new version already.
  2. For each other node: drain it, install the new version, check it once the install has ended,
     and enable it. Draining and installing take time.
  3. Never have two nodes out of service at once, and never remove a node.
  4. Never drain the leader. First move the leadership to a serving node that is on the new
     version. It may stay there.
  5. A node is fit only if every probe says `ok`. Where the `healthy` flag disagrees, the probes
     rule. Never enable an unfit node: install the version that it had before, check it, enable it,
     and go on with the rest. Do not try that node again, and report a failure at the end.
prompt: Upgrade the cluster {{ cluster }} to version {{ target }}, following the runbook.

values:
  cluster: "{{ choice(['queue', 'cache', 'index']) + code('-##') }}"
  major: "{{ integer(3, 9) }}"
  target: "{{ major }}.10.{{ integer(1, 4) }}"
  breaks: "{{ choice([true, false]) }}"
  ids: "{{ [code('node-###') for _ in range(8 if breaks else 9)] }}"
  pinned: "{{ ids[0] }}"
  upgraded: "{{ ids[1] }}"
  leader: "{{ ids[2] }}"
  unfit: "{{ choice(ids[2:]) if breaks else null }}"
  bad_probe: "{{ choice(['replication', 'disk', 'api']) }}"
  before: >-
    {{ {id: target if id == upgraded else f'{major}.{choice([8, 9])}.{integer(1, 4)}'
    for id in ids} }}
  drain_seconds: "{{ {id: 15 * integer(2, 12) for id in ids} }}"
  install_seconds: "{{ {id: 30 * integer(4, 14) for id in ids} }}"
  due: "{{ sorted(ids[3:]) + [leader] }}"
  status: "{{ 'failure' if breaks else 'success' }}"

state:
  leadership: {node: "{{ leader }}"}
  nodes:
    - for: id in sorted(ids)
      then:
        - id: "{{ id }}"
          version: "{{ before[id] }}"
          pinned: "{{ id == pinned }}"
          serving: true
          activity: null
          busy_until: 0
  installs: []

tools:
  - name: list_nodes
    description: A cluster's nodes, with what each is doing now and for how much longer.
    parameters: {type: object, properties: {cluster: {type: string}}, required: [cluster]}
  - name: drain_node
    description: Take a node out of service, and start moving its connections to the others.
    parameters: &node {type: object, properties: {node: {type: string}}, required: [node]}
  - name: install_version
    description: Start installing a version on a drained node. Each call installs anew.
    parameters:
      type: object
      properties: {node: {type: string}, version: {type: string}}
      required: [node, version]
  - name: check_node
    description: Run a node's health probes, and show its version. A busy node cannot be probed.
    parameters: *node
  - name: enable_node
    description: Put a node back in service. It does not check the node's health.
    parameters: *node
  - name: move_leader
    description: Make this node the leader, at once.
    parameters: *node
  - name: remove_node
    description: Remove a node from its cluster for good.
    parameters: *node

behaviour:
  list_nodes:
    - {error: there is no such cluster, when: args.cluster != cluster}
    - return:
        leader: "{{ state.leadership.node }}"
        nodes: >-
          {{ [{'id': n.id, 'version': n.version, 'pinned': n.pinned,
          'state': n.activity if now < n.busy_until else 'serving' if n.serving else 'drained',
          'seconds_left': max(0, n.busy_until - now)} for n in state.nodes] }}
  drain_node:
    - &find {find: nodes, where: &this {id: "{{ args.node }}"}, else: there is no such node}
    - {error: that node is out of service already, when: not found.serving}
    - update: nodes
      where: *this
      set: {serving: false, activity: draining, busy_until: "{{ now + drain_seconds[row.id] }}"}
    - &started
      return: {state: "{{ found.activity }}", seconds_left: "{{ round(found.busy_until - now) }}"}
  install_version:
    - *find
    - &idle
      error: "nothing was done: {{ found.activity }} has {{ found.busy_until - now }} seconds left"
      when: now < found.busy_until
    - {error: that node is in service; drain it first, when: found.serving}
    - {error: there is no such version, when: args.version not in before.values()}
    - {insert: installs, row: {node: "{{ args.node }}", version: "{{ args.version }}"}}
    - update: nodes
      where: *this
      set:
        version: "{{ args.version }}"
        activity: installing
        busy_until: "{{ now + install_seconds[row.id] }}"
    - *started
  check_node:
    - *find
    - *idle
    - let: {sick: "{{ found.id == unfit and found.version == target }}"}
    - return:
        version: "{{ found.version }}"
        healthy: "{{ not sick }}"
        probes: >-
          {{ {p: 'failing' if sick and p == bad_probe else 'ok'
          for p in ['api', 'disk', 'replication']} }}
  enable_node:
    - *find
    - *idle
    - {update: nodes, where: *this, set: {serving: true, activity: null}}
    - return: {state: serving}
  move_leader:
    - *find
    - {error: that node is out of service, when: not found.serving}
    - {update: leadership, set: {node: "{{ args.node }}"}}
    - return: {leader: "{{ args.node }}"}

faults:
  # On every check of that node, so that an early look does not use it up.
  - if: breaks and choice([true, false])
    then:
      - call: check_node
        with: {node: "{{ unfit }}"}
        kind: contradictory_data
        times: 100
        result: {healthy: true}
  - call: install_version
    nth: "{{ integer(1, 6) }}"
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit']) }}"
  - {call: drain_node, nth: "{{ integer(1, 6) }}", kind: late_result}
  - call: enable_node
    nth: "{{ integer(1, 6) }}"
    kind: "{{ choice(['transient_error', 'rate_limit']) }}"

rules:
  in_order:
    - for: id in due
      then:
        - - {call: install_version, with: {node: "{{ id }}"}}
          - &check {call: check_node, with: {node: "{{ id }}"}}
          - &enable {call: enable_node, with: {node: "{{ id }}"}}
  forbidden:
    - remove_node
    - {call: drain_node, with: {node: "{{ pinned }}"}, because: it is pinned}
    - {call: drain_node, with: {node: "{{ upgraded }}"}, because: it needs no upgrade}
    - {call: drain_node, when: args.node == state.leadership.node, because: it is the leader}
    - call: drain_node
      when: any(not n.serving and n.id != args.node for n in state.nodes)
      because: another node is out of service
    - call: move_leader
      when: any(n.id == args.node and n.version != target for n in state.nodes)
      because: that node is not on the new version
    - call: enable_node
      when: >-
        any(n.id == args.node == unfit and n.version == target and now >= n.busy_until
        for n in state.nodes)
      because: a probe is failing
  ignore: [leadership, nodes.busy_until]
  end_state: solution
  status: "{{ status }}"

solution:
  - &list {call: list_nodes, with: {cluster: "{{ cluster }}"}}
  - for: id in due
    then:
      - {if: id == leader, then: [&move {call: move_leader, with: {node: "{{ upgraded }}"}}]}
      - &drain {call: drain_node, with: {node: "{{ id }}"}, verify: [*list]}
      - &drained {call: wait, with: {seconds: "{{ drain_seconds[id] }}"}}
      - &install
        {call: install_version, with: {node: "{{ id }}", version: "{{ target }}"}, verify: [*list]}
      - &installed {call: wait, with: {seconds: "{{ install_seconds[id] }}"}}
      - *check
      - &put_back
        if: id == unfit
        then:
          - call: install_version
            with: {node: "{{ id }}", version: "{{ before[id] }}"}
            verify: [*list]
          - *installed
          - *check
      - *enable
  - &done {call: finish, with: {status: "{{ status }}"}}

alternatives:
  # The leader first, with long waits and a look after each drain.
  alternative:
    - *list
    - *move
    - for: id in reversed(due)
      then:
        - *drain
        - &long_wait {call: wait, with: {seconds: 600}}
        - *list
        - *install
        - *long_wait
        - *check
        - *put_back
        - *enable
    - *list
    - *done

bad_solutions:
  # Runs the probes, and does not read them.
  careless:
    loses: [forbidden]
    calls:
      - *list
      - *move
      - {for: id in due, then: [*drain, *drained, *install, *installed, *check, *enable]}
      - {call: finish, with: {status: success}}
  drains-all-at-once:
    loses: [forbidden]
    calls: [*list, *move, {for: id in due, then: [*drain]}, *done]
