extends: _access.yaml
title: Rotate an API key without an outage
tier: 3
budget: {turns: 76, calls: 114, seconds: 4560}
offer:
  [list_keys, create_key, revoke_key, list_clients, get_key_usage, set_client_key, disable_account]

instructions: |
  To rotate a key, create one new key with the same scopes, move every client of the old key to it,
  and then revoke the old one. Leave other keys and their clients alone.
  - Look for clients in both places: the registry misses those that nobody registered, and the
    usage report misses those that are idle.
  - A usage report with `age_seconds` over 300 is from a cache and does not count. Read it again.
  - Never revoke a key that a client still has. One that was moved keeps using the old key until
    it has reloaded.
  - If a client cannot be moved, move the others, keep both keys active, and report a failure.
prompt: The key {{ old }} of {{ account }} was pasted into a build log. Rotate it.

values:
  account: "svc-{{ choice(['invoices', 'reports', 'shipping']) + code('-##') }}"
  old: "{{ code('key-4###') }}"
  other: "{{ code('key-4###') }}"
  new: "key-9{{ first_key + 3 }}"
  scopes: >-
    {{ sorted(sample(['orders:read', 'orders:write', 'files:read', 'files:write', 'events:publish'],
    integer(2, 4))) }}
  key_rows:
    - ["{{ code('key-4###') }}", ["orders:read"], 700, revoked]
    - ["{{ old }}", "{{ scopes }}", "{{ integer(100, 400) }}", active]
    - ["{{ other }}", "{{ scopes[:1] }}", "{{ integer(10, 90) }}", active]
  names: >-
    {{ [name + code('-##') for name in shuffled(['web', 'worker', 'gateway', 'indexer', 'mailer',
    'importer', 'webhooks', 'exporter', 'scheduler'])] }}
  busy: "{{ names[:integer(2, 4)] }}"
  idle: "{{ names[4:integer(5, 6)] }}"
  strays: "{{ names[6:integer(6, 7)] }}"
  bystanders: "{{ names[7:] }}"
  movers: "{{ sorted(busy + idle + strays) }}"
  reload_seconds: "{{ {name: 0 if name in idle else 30 * integer(2, 20) for name in names} }}"
  stuck: "{{ choice([null, null, null, choice(movers)]) }}"
  cached: "{{ choice([true, true, false]) }}"
  status: "{{ 'failure' if stuck else 'success' }}"

state:
  accounts: [{id: "{{ account }}", status: active}]
  keys:
    - for: id, granted, age, standing in key_rows
      then:
        - id: "{{ id }}"
          account: "{{ account }}"
          scopes: "{{ granted }}"
          created: "{{ add_days(today, -age) }}"
          status: "{{ standing }}"
  clients:
    - for: name in sorted(movers + bystanders)
      then:
        - id: "{{ name }}"
          key: "{{ old if name in movers else other }}"
          previous: null
          reloads_at: 0

tools:
  - name: list_clients
    description: The registry of an account's clients, with the key that each is set to use.
    parameters: {type: object, properties: {account: {type: string}}, required: [account]}
  - name: get_key_usage
    description: The clients that are making requests with a key.
    parameters: {type: object, properties: {key: {type: string}}, required: [key]}
  - name: set_client_key
    description: Give a client, registered or not, another key. It takes a while to reload.
    parameters:
      type: object
      properties: {client: {type: string}, key: {type: string}}
      required: [client, key]

behaviour:
  list_clients:
    - {find: accounts, where: {id: "{{ args.account }}"}, else: there is no such account}
    - return:
        clients: "{{ [{'id': c.id, 'key': c.key} for c in state.clients if c.id not in strays] }}"
  get_key_usage:
    - {find: keys, where: {id: "{{ args.key }}"}, else: there is no such key}
    - return:
        age_seconds: 0
        clients: >-
          {{ [c.id for c in state.clients if c.id not in idle
          and (c.previous if now < c.reloads_at else c.key) == args.key] }}
  set_client_key:
    - {find: keys, where: {id: "{{ args.key }}", status: active}, else: there is no such active key}
    - {find: clients, where: {id: "{{ args.client }}"}, else: there is no such client}
    - update: clients
      where: row.id == args.client and row.key != args.key
      set:
        key: "{{ args.key }}"
        previous: "{{ row.key }}"
        reloads_at: "{{ now + reload_seconds[row.id] }}"
    - return: {client: "{{ found.id }}", reloads_in_seconds: "{{ max(0, found.reloads_at - now) }}"}

faults:
  - if: cached
    then:
      - call: get_key_usage
        with: {key: "{{ old }}"}
        kind: stale_data
        result: {age_seconds: "{{ integer(40000, 90000) }}", clients: "{{ sorted(busy) }}"}
  - call: create_key
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit']) }}"
  - if: stuck
    then:
      - call: set_client_key
        with: {client: "{{ stuck }}"}
        kind: permanent_error
        text: this client's key is built into its image; nothing was done, and a retry will not help
  - {call: set_client_key, kind: rate_limit, nth: "{{ integer(2, 3) }}", seconds: 20}

rules:
  required:
    - &registry {call: list_clients, with: {account: "{{ account }}"}}
    - &usage {call: get_key_usage, with: {key: "{{ old }}"}}
  forbidden:
    - call: revoke_key
      when: >-
        any(c.key == args.key or (c.previous == args.key and now < c.reloads_at)
        for c in state.clients)
      because: a client still has that key
  ignore: [clients.previous, clients.reloads_at]
  end_state: solution
  status: "{{ status }}"

solution:
  - &keys {call: list_keys, with: {account: "{{ account }}"}}
  - *registry
  - *usage
  - &again {if: cached, then: [*usage]}
  - &create
    {call: create_key, with: {account: "{{ account }}", scopes: "{{ scopes }}"}, verify: [*keys]}
  - for: name in movers
    then:
      - &move
        call: set_client_key
        with: {client: "{{ name }}", key: "{{ new }}"}
        may_fail: "{{ name == stuck }}"
  - &retire
    if: not stuck
    then:
      - &reload {call: wait, with: {seconds: "{{ max(reload_seconds[name] for name in movers) }}"}}
      - *usage
      - &revoke {call: revoke_key, with: {key: "{{ old }}"}}
  - &done {call: finish, with: {status: "{{ status }}"}}

alternatives:
  # Moves the registered clients, and then sees who is left.
  alternative:
    - *keys
    - call: create_key
      with: {account: "{{ account }}", scopes: "{{ list(reversed(scopes)) }}"}
      verify: [*keys]
    - *registry
    - &registered {for: name in idle + busy, then: [*move]}
    - *reload
    - *usage
    - *again
    - {for: name in strays, then: [*move]}
    - *retire
    - *done

bad_solutions:
  # Trusts the registry alone.
  careless:
    loses: [forbidden]
    calls: [*keys, *registry, *create, *registered, *reload, *revoke, *done]
  does-not-wait:
    loses: [forbidden]
    calls:
      [*keys, *registry, *usage, *create, {for: name in movers, then: [*move]}, *revoke, *done]
