extends: _retail.yaml
title: Reserve goods at the nearest store that has enough
tier: 1
budget: {turns: 21, calls: 32, seconds: 1260}
offer: [get_stock, reserve_stock, cancel_order]

prompt: >-
  The customer wants to collect order {{ order }}, which is {{ quantity }} units of {{ sku }}.
  Reserve them at the nearest store that has all {{ quantity }} available. From nearest to farthest,
  the stores are {{ ', '.join(stores) }}.

values:
  order: "{{ code('ORD-#####') }}"
  sku: "{{ code('SKU-####') }}"
  quantity: "{{ integer(2, 5) }}"
  stores: "{{ sample(['airport', 'harbour', 'old-town', 'riverside', 'station'], 3) }}"
  rank: "{{ integer(0, 2) }}"
  store: "{{ stores[rank] }}"

state:
  orders: [{id: "{{ order }}", status: open}]
  stock: >-
    {{ sort_by([{'sku': sku, 'location': s,
                 'available': integer(0, quantity - 1) if n < rank
                              else quantity + integer(0, 1) + 4 * (n - rank)}
                for n, s in enumerate(stores)], 'location') }}

faults:
  - {call: "{{ choice(['get_stock', 'reserve_stock']) }}", kind: transient_error}

rules:
  end_state:
    reservations:
      - &reservation
        order: "{{ order }}"
        sku: "{{ sku }}"
        location: "{{ store }}"
        quantity: "{{ quantity }}"
    stock: >-
      {{ [s | {'available': s.available - quantity} if s.location == store else s
          for s in state.stock] }}

solution:
  - &read {call: get_stock, with: {sku: "{{ sku }}"}}
  - &reserve {call: reserve_stock, with: *reservation}
  - &done {call: finish, with: {status: success}}

alternatives:
  # Checks that the reservation shows, and ends in prose.
  alternative: [*read, *reserve, *read, {say: The units are reserved.}]

bad_solutions:
  # Takes the store with the most.
  careless:
    loses: [state]
    calls:
      - *read
      - {call: reserve_stock, with: {<<: *reservation, location: "{{ stores[-1] }}"}}
      - *done
