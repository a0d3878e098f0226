extends: _warehouse.yaml
title: Block a damaged bin
tier: 1
budget: {turns: 16, calls: 24, seconds: 960}
offer: [block_bin, get_bin, scrap_lot]

prompt: Block bin {{ bin }}, because its shelf is damaged.

values:
  bin: "{{ code('?-##') }}"
  other: "{{ code('?-##') }}"

state:
  bins:
    - {bin: "{{ bin }}", blocked: false}
    - &other {bin: "{{ other }}", blocked: false}

rules:
  end_state:
    bins: [{bin: "{{ bin }}", blocked: true}, *other]

solution:
  - &block {call: block_bin, with: {bin: "{{ bin }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative:
    - &look {call: get_bin, with: {bin: "{{ bin }}"}}
    - *block
    - say: The bin is blocked.

bad_solutions:
  careless:
    loses: [state]
    calls: [*look, *done]
