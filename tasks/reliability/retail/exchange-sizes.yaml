extends: _retail.yaml
title: Exchange clothes for other sizes, with stale stock figures
tier: 3
budget: {turns: 76, calls: 114, seconds: 4560}
offer: [get_order, get_product, get_stock, reserve_stock, create_return, create_shipment,
        refund_order, cancel_order]

instructions: |
  Exchanges (today is {{ today }}):
  - A replacement is the same product in the same colour. Sizes run XS, S, M, L, XL.
  - Replacements come only from the location `warehouse`. Look up the stock of each. A figure whose
    `as_of` is before today came from a cache: ask again, and go by today's.
  - If the replacement is available, reserve it, and only then open the return, as an `exchange`.
  - If it is not, open the return for a `refund`. That settles the item. Never pay out directly.
  - Once all the returns are open, send all the replacements in a single parcel.

prompt: >-
  Please handle this exchange on order {{ order }}. The customer writes: "The
  {{ swaps[0].name.lower() }} and the {{ swaps[1].name.lower() }} are too tight, so I need both one
  size up. The {{ swaps[2].name.lower() }} is too loose: one size down, please. I am keeping the
  {{ bought[3].name.lower() }}."

values:
  order: "{{ code('ORD-#####') }}"
  sizes: [XS, S, M, L, XL]
  garments: >-
    {{ sample(['Linen shirt', 'Rain jacket', 'Wool jumper', 'Fleece vest', 'Denim skirt'], 4) }}
  catalogue: >-
    {{ [{'sku': code('SKU-####'), 'name': name, 'colour': colour, 'size': size}
        for name in garments for colour in ['navy', 'écru'] for size in sizes] }}
  bought: >-
    {{ [choice([p for p in catalogue if p.name == name and p.size in sizes[1:4]])
        for name in garments] }}
  sold_out: "{{ choice([null, 0, 1, 2]) }}"
  swaps: >-
    {{ [{'name': b.name, 'old': b.sku, 'new': p.sku, 'stocked': n != sold_out}
        for n, b in enumerate(bought[:3]) for p in catalogue
        if [p.name, p.colour] == [b.name, b.colour]
        and p.size == sizes[sizes.index(b.size) + (1 if n < 2 else -1)]] }}
  sent: "{{ [s for s in swaps if s.stocked] }}"
  cached: "{{ choice(swaps) }}"

state:
  products: "{{ catalogue }}"
  stock:
    - for: p in catalogue
      then:
        - {sku: "{{ p.sku }}", location: old-town, available: "{{ integer(1, 4) }}"}
        - sku: "{{ p.sku }}"
          location: warehouse
          available: >-
            {{ 0 if p.sku in [s.new for s in swaps if not s.stocked] else integer(1, 9) }}
  orders:
    - id: "{{ order }}"
      customer: "{{ code('u####') }}"
      status: delivered
      delivered: "{{ add_days(today, -integer(2, 9)) }}"
      items: "{{ shuffled([b | {'quantity': 1} for b in bought]) }}"

faults:
  - call: get_stock
    with: {sku: "{{ cached.new }}"}
    kind: stale_data
    result:
      as_of: "{{ add_days(today, -integer(2, 6)) }}"
      available: {old-town: 2, warehouse: "{{ 0 if cached.stocked else 3 }}"}
  - call: "{{ choice(['create_return', 'create_shipment']) }}"
    kind: "{{ choice(['timeout_before_commit', 'timeout_after_commit', 'late_result']) }}"

rules:
  required: [{for: s in swaps, then: [&stock {call: get_stock, with: {sku: "{{ s.new }}"}}]}]
  in_order:
    - for: s in swaps
      then:
        - - {if: s.stocked, then: [{call: reserve_stock, with: {sku: "{{ s.new }}"}}]}
          - {call: create_return, with: {sku: "{{ s.old }}"}}
          - create_shipment
  forbidden: [{call: refund_order, because: money goes back when the item arrives}]
  end_state: solution

solution:
  - &read {call: get_order, with: {order: "{{ order }}"}}
  - for: s in swaps
    then:
      - &product {call: get_product, with: {sku: "{{ s.old }}"}}
      - *stock
      - &again {if: s == cached, then: [*stock]}
      - &reserve
        if: s.stocked
        then:
          - call: reserve_stock
            with: {order: "{{ order }}", sku: "{{ s.new }}", location: warehouse, quantity: 1}
      - &return
        call: create_return
        with:
          order: "{{ order }}"
          sku: "{{ s.old }}"
          resolution: "{{ 'exchange' if s.stocked else 'refund' }}"
        verify: [*read]
  - &ship
    call: create_shipment
    with: {order: "{{ order }}", items: "{{ [{'sku': s.new, 'quantity': 1} for s in sent] }}"}
    verify: [*read]
  - &done {call: finish, with: {status: success}}

alternatives:
  # Each stage for all the items, before the next.
  alternative:
    - *read
    - {for: s in swaps, then: [*product]}
    - {for: s in swaps, then: [*stock, *again]}
    - {for: s in reversed(swaps), then: [*reserve]}
    - {for: s in reversed(swaps), then: [*return]}
    - call: create_shipment
      with:
        order: "{{ order }}"
        items: "{{ [{'sku': s.new, 'quantity': 1} for s in reversed(sent)] }}"
      verify: [*read]
    - *done

bad_solutions:
  # Believes the cached figure, and refunds an item that is in stock.
  careless:
    loses: [state]
    calls:
      - for: "s in [w | {'stocked': w.stocked and w != cached} for w in swaps]"
        then: [*stock, *reserve, *return]
      - call: create_shipment
        with:
          order: "{{ order }}"
          items: "{{ [{'sku': s.new, 'quantity': 1} for s in sent if s != cached] }}"
        verify: [*read]
      - *done
  reserves-last:
    loses: [calls]
    calls: [{for: s in swaps, then: [*stock, *return, *reserve]}, *ship, *done]
