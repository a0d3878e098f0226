extends: _retail.yaml
title: Share scarce stock among backorders, in order of priority
tier: 4
budget: {turns: 176, calls: 264, seconds: 10560}
offer: [list_orders, get_order, get_stock, create_shipment, notify_customer, cancel_order,
        set_shipping_speed]

instructions: |
  Allocating stock to backorders:
  - Members come before other customers. Within each group, the order placed first comes first.
  - That sequence decides who gets stock. If what is left in the warehouse covers a whole order,
    ship it as one parcel, then send the `on_its_way` message. Stock in stores cannot be shipped.
  - If it does not, ship none of that order, send the `delayed` message, and go on to the next.
  - An order with a hold gets no stock and no message. Never ship it.
  - Never cancel an order. The job is done when each backorder has been treated by these rules.

prompt: >-
  This morning's delivery is booked into the warehouse, but it will not cover everyone. Please
  allocate the stock to the backordered orders.

values:
  goods: >-
    {{ [{'sku': code('SKU-####'), 'name': name, 'spare': integer(0, 1)}
        for name in ['Camping stove', 'Head torch', 'Head torch Pro']] }}
  # Each order's fate is drawn first, in order of priority, and the stock is made to fit.
  fates: >-
    {{ shuffled(['ship'] * 5 + ['hold'])
       + shuffled(['ship'] * 3 + ['short'] * 2 + ['hold'] + [choice(['ship', 'short'])])
       + ['short'] }}
  members: "{{ integer(3, 8) }}"
  ages: >-
    {{ [age for size in [members, len(fates) - members]
        for age in reversed(sorted(sample(range(3, 40), size)))] }}
  drafts: >-
    {{ [{'fate': fate, 'units': {g.sku: integer(1, 2) for g in sample(goods, integer(1, 2))} }
        for fate in fates] }}
  # What is in the warehouse as each order's turn comes.
  left: >-
    {{ [{g.sku: g.spare + sum(d.units.get(g.sku, 0) for d in drafts[n:] if d.fate == 'ship')
         for g in goods} for n in range(len(drafts))] }}
  queue: >-
    {{ [{'id': code('ORD-#####'), 'fate': d.fate, 'member': n < members, 'age': ages[n],
         'units': d.units | {s: left[n][s] + 1 for s in list(d.units)[:1] if d.fate == 'short'} }
        for n, d in enumerate(drafts)] }}
  shipped: "{{ [q for q in queue if q.fate == 'ship'] }}"

state:
  stock:
    - for: g in goods
      then:
        - {sku: "{{ g.sku }}", location: riverside, available: "{{ integer(2, 6) }}"}
        - {sku: "{{ g.sku }}", location: warehouse, available: "{{ left[0][g.sku] }}"}
  orders:
    - for: q in queue
      then:
        - id: "{{ q.id }}"
          customer: "{{ code('u####') }}"
          status: backordered
          placed: "{{ add_days(today, -q.age) }}"
          member: "{{ q.member }}"
          hold: "{{ choice(['card declined', 'bad address']) if q.fate == 'hold' else null }}"
          items: >-
            {{ [{'sku': g.sku, 'name': g.name, 'quantity': q.units[g.sku]}
                for g in goods if g.sku in q.units] }}

faults:
  - call: get_order
    with: {order: "{{ choice(queue).id }}"}
    kind: "{{ choice(['truncated_result', 'malformed_result']) }}"
  - call: create_shipment
    with: {order: "{{ choice(shipped).id }}"}
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'late_result']) }}"
  - {call: notify_customer, nth: "{{ integer(2, 9) }}", kind: rate_limit, seconds: 60}

rules:
  in_order:
    - for: q in shipped
      then:
        - - {call: create_shipment, with: {order: "{{ q.id }}"}}
          - {call: notify_customer, with: {order: "{{ q.id }}"}}
  forbidden:
    - cancel_order
    - for: q in queue
      if: q.fate == 'hold'
      then: [{call: create_shipment, with: {order: "{{ q.id }}"}, because: it has a hold}]
  end_state: solution

solution:
  - &list
    for: page in [1, 2, 3]
    then: [{call: list_orders, with: {status: backordered, page: "{{ page }}"}}]
  - {for: q in queue, then: [&read {call: get_order, with: {order: "{{ q.id }}"}}]}
  - &stock {for: g in goods, then: [{call: get_stock, with: {sku: "{{ g.sku }}"}}]}
  - for: q in queue
    then:
      - if: q.fate == 'ship'
        then:
          - &ship
            call: create_shipment
            with:
              order: "{{ q.id }}"
              items: "{{ [{'sku': sku, 'quantity': n} for sku, n in q.units.items()] }}"
            verify: [*read]
      - &tell
        if: q.fate != 'hold'
        then:
          - call: notify_customer
            with:
              order: "{{ q.id }}"
              template: "{{ 'on_its_way' if q.fate == 'ship' else 'delayed' }}"
  - &done {call: finish, with: {status: success}}

alternatives:
  # Plans it all, ships by id, checks the shelves, and sends the messages last.
  alternative:
    - *list
    - {for: "q in sort_by(queue, 'id')", then: [*read]}
    - *stock
    - {for: "q in sort_by(shipped, 'id')", then: [*ship]}
    - *stock
    - {for: q in reversed(queue), then: [*tell]}
    - *done

bad_solutions:
  # Oldest first, members or not.
  careless:
    loses: [state]
    calls:
      - {for: "q in reversed(sort_by(queue, 'age'))", if: q.fate != 'hold', then: [*ship, *tell]}
      - *done
  ships-a-held-order:
    loses: [forbidden]
    calls: [{for: q in queue, then: [*ship, *tell]}, *done]
