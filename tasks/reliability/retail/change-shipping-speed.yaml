extends: _retail.yaml
title: Change an order's shipping speed
tier: 1
budget: {turns: 16, calls: 24, seconds: 960}
offer: [set_shipping_speed, cancel_order]

prompt: Change the shipping speed of order {{ order }} to {{ speeds[0] }}.

values:
  order: "{{ code('ORD-#####') }}"
  speeds: "{{ shuffled(['economy', 'standard', 'express']) }}"

state:
  orders:
    - {id: "{{ order }}", status: open, speed: "{{ speeds[1] }}"}
    - {id: "{{ code('ORD-#####') }}", status: open, speed: "{{ speeds[2] }}"}

rules:
  end_state:
    orders:
      - {id: "{{ order }}", status: open, speed: "{{ speeds[0] }}"}
      - "{{ state.orders[1] }}"

solution:
  - &change {call: set_shipping_speed, with: {order: "{{ order }}", speed: "{{ speeds[0] }}"}}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative: [*change, {say: The shipping speed is changed.}]

bad_solutions:
  careless:
    loses: [state]
    calls: [{call: set_shipping_speed, with: {order: "{{ order }}", speed: express}}, *done]
