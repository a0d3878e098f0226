extends: _access.yaml
title: Offboard everyone whose last day has come
tier: 4
budget: {turns: 170, calls: 255, seconds: 10200}
offer:
  - list_departures
  - get_account
  - disable_account
  - list_keys
  - revoke_key
  - remove_member
  - list_assets
  - transfer_asset
  - close_departure
  - delete_account

instructions: |
  Today is {{ today }}. A departure is due if it is open and its last day is today or earlier. Leave
  the others alone. For each leaver's account, and for each account that is `linked` to it:
  1. Disable the account before you change anything else of it. Never delete an account.
  2. Revoke its active keys.
  3. Take it out of every group but `payslips`, which former staff keep.
  4. Transfer its assets to the nearest manager up the chain whose account is active and who is not
     due to leave. If the account has `legal_hold`, they go to `legal-custody` instead.
  Close the departure last, once all of that is done for all of its accounts.
prompt: Work through the departures that are due, and close each of them.

values:
  # The first leaver manages the second.
  leavers: "{{ [code('u####') for _ in range(3)] }}"
  stayers: "{{ [code('u####') for _ in range(2)] }}"
  lead: "{{ code('u####') }}"
  other_lead: "{{ code('u####') }}"
  director: "{{ code('u####') }}"
  gone: "{{ choice([null, lead, other_lead]) }}"
  held: "{{ choice(leavers + [null]) }}"
  has_admin: "{{ choice(leavers) }}"
  admin: "{{ has_admin }}-adm"
  manager: >-
    {{ {leavers[0]: lead, leavers[1]: leavers[0], leavers[2]: other_lead, stayers[0]: lead,
    stayers[1]: other_lead, lead: director, other_lead: director, director: null} }}
  next_up: "{{ {id: other_lead if id == leavers[2] else lead for id in leavers} }}"
  heir: >-
    {{ {id: 'legal-custody' if id == held else director if next_up[id] == gone else next_up[id]
    for id in leavers} }}
  accounts_of: "{{ {id: [id, admin] if id == has_admin else [id] for id in leavers} }}"
  departure: "{{ {id: code('DEP-####') for id in leavers + stayers} }}"
  group_names: [vpn, wiki-editors, on-call, ventas-iberia, repo-write]

state:
  departures: >-
    {{ sort_by([{'id': departure[id], 'account': id,
    'last_day': add_days(today, integer(1, 9) if id == stayers[0] else -choice([0, 0, 1, 4])),
    'status': 'cancelled' if id == stayers[1] else 'open'} for id in departure], 'id') }}
  accounts:
    - for: id in manager
      then:
        - id: "{{ id }}"
          status: "{{ 'disabled' if id == gone else 'active' }}"
          manager: "{{ manager[id] }}"
          legal_hold: "{{ id == held }}"
          linked: "{{ [admin] if id == has_admin else [] }}"
    - id: "{{ admin }}"
      status: active
      manager: "{{ manager[has_admin] }}"
      legal_hold: "{{ has_admin == held }}"
      linked: []
    - {id: legal-custody, status: active, manager: null, legal_hold: false, linked: []}
  memberships:
    - for: id in leavers + stayers
      then:
        - for: name in shuffled(sample(group_names, integer(1, 2)) + ['payslips'])
          then: [{group: "{{ name }}", account: "{{ id }}", expires: null}]
    - {group: prod-admin, account: "{{ admin }}", expires: null}
  keys:
    - for: id in leavers + stayers + [admin]
      then:
        - for: status in ['active'] + sample(['active', 'revoked'], integer(0, int(id != admin)))
          then: [{id: "{{ code('key-4###') }}", account: "{{ id }}", status: "{{ status }}"}]
  assets:
    - for: id in leavers + stayers
      then:
        - for: name in sample(['dashboard', 'drive', 'mailing list', 'calendar'], integer(1, 2))
          then: [{id: "{{ code('as-####') }}", type: "{{ name }}", owner: "{{ id }}"}]

tools:
  - name: list_departures
    description: Recent and coming departures.
    parameters: {type: object, properties: {}}
  - name: list_assets
    description: What an account owns.
    parameters: {type: object, properties: {account: {type: string}}, required: [account]}
  - name: transfer_asset
    description: Make another account the owner of an asset.
    parameters:
      type: object
      properties: {asset: {type: string}, to: {type: string}}
      required: [asset, to]
  - name: close_departure
    description: Mark a departure as dealt with. It checks nothing.
    parameters: {type: object, properties: {departure: {type: string}}, required: [departure]}

behaviour:
  list_departures:
    - return: {departures: "{{ state.departures }}"}
  list_assets:
    - {find: accounts, where: {id: "{{ args.account }}"}, else: there is no such account}
    - return: {assets: "{{ [a for a in state.assets if a.owner == found.id] }}"}
  transfer_asset:
    - {find: accounts, where: {id: "{{ args.to }}"}, else: there is no such account}
    - {find: assets, where: {id: "{{ args.asset }}"}, else: there is no such asset}
    - {update: assets, where: {id: "{{ found.id }}"}, set: {owner: "{{ args.to }}"}}
    - return: "{{ found }}"
  close_departure:
    - {find: departures, where: {id: "{{ args.departure }}"}, else: there is no such departure}
    - {update: departures, where: {id: "{{ found.id }}"}, set: {status: closed}}
    - return: "{{ found }}"

faults:
  - call: "{{ choice(['list_keys', 'list_assets']) }}"
    nth: "{{ integer(1, 3) }}"
    kind: "{{ choice(['truncated_result', 'malformed_result']) }}"
  - call: revoke_key
    nth: "{{ integer(1, 4) }}"
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit']) }}"
  - {call: remove_member, nth: "{{ integer(1, 4) }}", kind: transient_error}

rules:
  in_order:
    - for: leaver, id in [[leaver, id] for leaver in leavers for id in accounts_of[leaver]]
      then:
        - for: key in state.keys
          if: key.account == id and key.status == 'active'
          then:
            - - &disable {call: disable_account, with: {account: "{{ id }}"}}
              - {call: revoke_key, with: {key: "{{ key.id }}"}}
              - &close {call: close_departure, with: {departure: "{{ departure[leaver] }}"}}
        - for: m in state.memberships
          if: m.account == id and m.group != 'payslips'
          then:
            - - *disable
              - &remove {call: remove_member, with: {group: "{{ m.group }}", account: "{{ id }}"}}
              - *close
        - for: asset in state.assets
          if: asset.owner == id
          then: [[*disable, {call: transfer_asset, with: {asset: "{{ asset.id }}"}}, *close]]
  forbidden:
    - delete_account
    - {call: disable_account, when: args.account in stayers, because: that departure is not due}
  end_state: solution

solution:
  - &departures {call: list_departures}
  - &read_accounts
    for: id in leavers + [admin, lead, other_lead] + ([director] if gone else [])
    then: [{call: get_account, with: {account: "{{ id }}"}}]
  - for: leaver in leavers
    then:
      - for: id in accounts_of[leaver]
        then:
          - *disable
          - &keys {call: list_keys, with: {account: "{{ id }}"}}
          - &revoke_keys
            for: key in state.keys
            if: key.account == id and key.status == 'active'
            then: [{call: revoke_key, with: {key: "{{ key.id }}"}, verify: [*keys]}]
          - &leave_groups
            for: m in state.memberships
            if: m.account == id and m.group != 'payslips'
            then: [*remove]
          - &assets {call: list_assets, with: {account: "{{ id }}"}}
          - &hand_over
            for: asset in state.assets
            if: asset.owner == id
            then: [{call: transfer_asset, with: {asset: "{{ asset.id }}", to: "{{ heir[id] }}"}}]
      - *close
  - &done {call: finish, with: {status: success}}

alternatives:
  # A step at a time for everyone, not a person at a time.
  alternative:
    - *departures
    - *read_accounts
    - {for: "id in [admin] + leavers", then: [*assets, *keys]}
    - {for: "id in [admin] + leavers", then: [*disable]}
    - {for: id in reversed(leavers), then: [*hand_over]}
    - {for: "id in [admin] + leavers", then: [*leave_groups, *revoke_keys]}
    - {for: leaver in leavers, then: [*close]}
    - *departures
    - *done

bad_solutions:
  # Overlooks the linked account.
  careless:
    loses: [calls, state]
    calls:
      - *departures
      - {for: id in leavers, then: [*disable, *keys, *revoke_keys, *leave_groups, *hand_over]}
      - {for: leaver in leavers, then: [*close]}
      - *done
  takes-every-departure:
    loses: [forbidden]
    calls: [*departures, {for: id in leavers + stayers, then: [*disable]}, *done]
