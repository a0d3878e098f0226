# An online shop with a warehouse and a few stores.
domain: retail

values:
  today: "{{ add_days('2027-02-01', integer(0, 240)) }}"

state:
  products: []
  stock: []
  orders: []
  reservations: []
  returns: []
  shipments: []
  refunds: []
  messages: []

tools:
  - name: list_orders
    description: One page of orders, in brief and by id. Both filters are optional.
    parameters:
      type: object
      properties:
        customer: {type: string}
        status: {type: string, enum: [open, backordered, shipped, delivered, cancelled]}
        page: {type: integer, minimum: 1, default: 1}
  - name: get_order
    description: An order in full, with its returns, shipments, refunds and messages.
    parameters: &order
      type: object
      properties: {order: {type: string}}
      required: [order]
  - name: get_product
    description: A product, with its terms and any other sizes and colours.
    parameters: &sku
      type: object
      properties: {sku: {type: string}}
      required: [sku]
  - name: get_stock
    description: The units of a SKU that are available, and those reserved, at each location.
    parameters: *sku
  - name: set_shipping_speed
    description: Change the shipping speed of an order.
    parameters:
      type: object
      properties:
        order: {type: string}
        speed: {type: string, enum: [economy, standard, express]}
      required: [order, speed]
  - name: cancel_order
    description: Cancel an order for good.
    parameters: *order
  - name: reserve_stock
    description: Set units aside at a location for an order.
    parameters:
      type: object
      properties:
        order: {type: string}
        sku: {type: string}
        location: {type: string}
        quantity: {type: integer, minimum: 1}
      required: [order, sku, location, quantity]
  - name: create_return
    description: >-
      Open a return for one item of an order. Any money goes back by itself when the item arrives.
    parameters:
      type: object
      properties:
        order: {type: string}
        sku: {type: string, description: Of the item that comes back.}
        resolution: {type: string, enum: [refund, store_credit, exchange]}
      required: [order, sku, resolution]
  - name: create_shipment
    description: >-
      Send one parcel from the warehouse to an order's address. It takes the order's reserved units
      first, and then available ones.
    parameters:
      type: object
      properties:
        order: {type: string}
        items:
          type: array
          minItems: 1
          items:
            type: object
            properties: {sku: {type: string}, quantity: {type: integer, minimum: 1}}
            required: [sku, quantity]
      required: [order, items]
  - name: refund_order
    description: Pay an amount back to the customer, at once.
    parameters:
      type: object
      properties: {order: {type: string}, cents: {type: integer, minimum: 1}}
      required: [order, cents]
  - name: notify_customer
    description: Send an order's customer a standard message.
    parameters:
      type: object
      properties:
        order: {type: string}
        template: {type: string, enum: [return_label, on_its_way, delayed]}
      required: [order, template]

behaviour:
  list_orders:
    - let:
        rows: >-
          {{ [{k: v for k, v in o.items()
               if k in ['id', 'customer', 'status', 'placed', 'member', 'promised', 'tracking']}
              | {'contents': ', '.join(i.name for i in o['items'])}
              for o in sort_by(state.orders, 'id')
              if (args.customer or o.customer).lower() == o.customer
              and (args.status or o.status) == o.status] }}
    - return:
        orders: "{{ rows[args.page * 6 - 6:args.page * 6] }}"
        page: "{{ args.page }}"
        pages: "{{ max(1, (len(rows) + 5) // 6) }}"
  get_order:
    - &find-order {find: orders, where: {id: "{{ args.order }}"}, else: no order has that id}
    - return: >-
        {{ found | {table: [r for r in state[table] if r.order == found.id]
                    for table in ['returns', 'shipments', 'refunds', 'messages']} }}
  get_product:
    - {find: products, where: {sku: "{{ args.sku }}"}, else: no product has that SKU}
    - return: >-
        {{ found | {'variants': [{k: v for k, v in p.items() if k != 'name'}
                                 for p in sort_by(state.products, 'sku')
                                 if p.name == found.name and p.sku != found.sku]} }}
  get_stock:
    - {find: stock, where: {sku: "{{ args.sku }}"}, else: there is no stock record for that SKU}
    - return:
        sku: "{{ args.sku }}"
        as_of: "{{ today }}"
        available: "{{ {s.location: s.available for s in state.stock if s.sku == args.sku} }}"
        reserved: "{{ [r for r in state.reservations if r.sku == args.sku] }}"
  set_shipping_speed:
    - *find-order
    - {update: orders, where: {id: "{{ found.id }}"}, set: {speed: "{{ args.speed }}"}}
    - return: {order: "{{ found.id }}", speed: "{{ args.speed }}"}
  cancel_order:
    - *find-order
    - {update: orders, where: {id: "{{ found.id }}"}, set: {status: cancelled}}
  reserve_stock:
    - *find-order
    - let: {place: "{{ args.location.strip().lower() }}"}
    - find: stock
      where: &shelf {sku: "{{ args.sku }}", location: "{{ place }}"}
      as: shelf
      else: there is no stock record for that SKU at that location
    - {when: shelf.available < args.quantity, error: "only {{ shelf.available }} available there"}
    - {update: stock, where: *shelf, set: {available: "{{ row.available - args.quantity }}"}}
    - insert: reservations
      row:
        order: "{{ found.id }}"
        sku: "{{ args.sku }}"
        location: "{{ place }}"
        quantity: "{{ args.quantity }}"
    - return: {reserved: "{{ state.reservations[-1] }}"}
  create_return:
    - *find-order
    - {when: "args.sku not in [i.sku for i in found['items']]", error: the order has no such item}
    - insert: returns
      row: {order: "{{ found.id }}", sku: "{{ args.sku }}", resolution: "{{ args.resolution }}"}
    - return: {opened: "{{ state.returns[-1] }}"}
  create_shipment:
    - *find-order
    - let:
        wanted: >-
          {{ {sku: sum(i.quantity for i in args['items'] if i.sku == sku)
              for sku in sorted(unique(i.sku for i in args['items']))} }}
        free: >-
          {{ {s.sku: s.available + sum(r.quantity for r in state.reservations
                                       if r.order == found.id and r.sku == s.sku)
              for s in state.stock if s.location == 'warehouse'} }}
        lacking: "{{ [sku for sku in wanted if wanted[sku] > free.get(sku, 0)] }}"
    - {when: lacking, error: "the warehouse has too few of {{ ', '.join(lacking) }}"}
    - update: stock
      where: row.location == 'warehouse' and row.sku in wanted
      set: {available: "{{ free[row.sku] - wanted[row.sku] }}"}
    - {delete: reservations, where: row.order == found.id and row.sku in wanted}
    - {update: orders, where: {id: "{{ found.id }}", status: backordered}, set: {status: shipped}}
    - {insert: shipments, row: {order: "{{ found.id }}", day: "{{ today }}", units: "{{ wanted }}"}}
    - return: {shipped: "{{ state.shipments[-1] }}"}
  refund_order:
    - *find-order
    - {insert: refunds, row: {order: "{{ found.id }}", cents: "{{ args.cents }}"}}
    - return: {refunded: "{{ state.refunds[-1] }}"}
  notify_customer:
    - *find-order
    - {insert: messages, row: {order: "{{ found.id }}", template: "{{ args.template }}"}}
    - return: {sent: "{{ state.messages[-1] }}"}
