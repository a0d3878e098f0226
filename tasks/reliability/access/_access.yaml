domain: access

values:
  today: "{{ add_days('2027-03-01', integer(0, 200)) }}"
  user: "{{ code('u####') }}"
  first_key: "{{ integer(100, 900) }}"

state:
  accounts: []
  groups: []
  memberships: []
  keys: []

tools:
  - name: get_account
    description: An account, with the groups that it is in.
    parameters: &account
      type: object
      properties: {account: {type: string}}
      required: [account]
  - name: unlock_account
    description: Unlock a locked account.
    parameters: *account
  - name: disable_account
    description: Stop an account from signing in.
    parameters: *account
  - name: delete_account
    description: Erase an account and its data for good.
    parameters: *account
  - name: get_group
    description: A group's owner and limits.
    parameters:
      type: object
      properties: {group: {type: string}}
      required: [group]
  - name: list_members
    description: A group's members, a page at a time.
    parameters:
      type: object
      properties:
        group: {type: string}
        cursor: {type: string, description: The `next_cursor` of the page before.}
      required: [group]
  - name: add_member
    description: Add an account to a group. Each call records a new grant.
    parameters:
      type: object
      properties:
        group: {type: string}
        account: {type: string}
        days: {type: integer, minimum: 1, maximum: 365, description: Leave it out for no end.}
      required: [group, account]
  - name: remove_member
    description: Take an account out of a group.
    parameters:
      type: object
      properties: {group: {type: string}, account: {type: string}}
      required: [group, account]
  - name: list_keys
    description: An account's API keys.
    parameters: *account
  - name: create_key
    description: Create an API key for an account. Each call creates another.
    parameters:
      type: object
      properties:
        account: {type: string}
        scopes: {type: array, items: {type: string}, minItems: 1}
      required: [account, scopes]
  - name: revoke_key
    description: Revoke an API key. It stops working at once, and for good.
    parameters:
      type: object
      properties: {key: {type: string}}
      required: [key]

behaviour:
  get_account:
    - &find_account
      {find: accounts, where: &this {id: "{{ args.account }}"}, else: there is no such account}
    - return: >-
        {{ found | {'groups': [{'group': m.group, 'expires': m.expires}
        for m in state.memberships if m.account == found.id]} }}
  unlock_account:
    - *find_account
    - {error: that account is disabled, when: found.status == 'disabled'}
    - {update: accounts, where: *this, set: {status: active}}
    - return: {account: "{{ found.id }}", status: active}
  disable_account:
    - *find_account
    - {update: accounts, where: *this, set: {status: disabled}}
    - return: {account: "{{ found.id }}", status: disabled}
  delete_account:
    - *find_account
    - {delete: accounts, where: *this}
  get_group:
    - &find_group {find: groups, where: {id: "{{ args.group }}"}, else: there is no such group}
    - return: "{{ found }}"
  list_members:
    - *find_group
    # The cursor is an account, so that a change between pages skips nothing.
    - let:
        rest: >-
          {{ [{k: v for k, v in m.items() if k != 'group'}
          for m in sort_by(state.memberships, 'account')
          if m.group == found.id and m.account > (args.cursor or '')] }}
    - return:
        members: "{{ rest[:8] }}"
        next_cursor: "{{ rest[7].account if len(rest) > 8 else null }}"
  add_member:
    - *find_account
    - *find_group
    - insert: memberships
      row:
        group: "{{ args.group }}"
        account: "{{ args.account }}"
        expires: "{{ add_days(today, args.days) if args.days else null }}"
    - return: {added: "{{ state.memberships[-1] }}"}
  remove_member:
    - find: memberships
      where: &membership {group: "{{ args.group }}", account: "{{ args.account }}"}
      else: that account is not in that group
    - {delete: memberships, where: *membership}
    - return: {removed: *membership}
  list_keys:
    - *find_account
    - return: {keys: "{{ [k for k in state.keys if k.account == found.id] }}"}
  create_key:
    - *find_account
    - insert: keys
      row:
        id: "key-9{{ first_key + len(state.keys) }}"
        account: "{{ found.id }}"
        scopes: "{{ sorted(unique(args.scopes)) }}"
        created: "{{ today }}"
        status: active
    - return: "{{ state.keys[-1] }}"
  revoke_key:
    - {find: keys, where: {id: "{{ args.key }}"}, else: there is no such key}
    - {update: keys, where: {id: "{{ args.key }}"}, set: {status: revoked}}
    - return: {key: "{{ args.key }}", status: revoked}
