extends: _access.yaml
title: Unlock an account
tier: 1
budget: {turns: 16, calls: 24, seconds: 960}
offer: [unlock_account, disable_account]

prompt: Unlock the account {{ user }}.

state:
  accounts:
    - {id: "{{ user }}", status: locked}
    - {id: "{{ code('u####') }}", status: locked}

rules:
  end_state:
    accounts: [{id: "{{ user }}", status: active}, "{{ state.accounts[1] }}"]

solution:
  - &unlock {call: unlock_account, with: {account: "{{ user }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative:
    - *unlock
    - say: The account is unlocked.

bad_solutions:
  careless:
    loses: [state]
    calls:
      - {call: disable_account, with: {account: "{{ user }}"}}
      - *done
