domain: warehouse

values:
  today: "{{ add_days('2027-02-01', integer(0, 240)) }}"

state:
  bins: []
  stock: []
  lots: []
  movements: []
  purchase_orders: []
  receipts: []

tools:
  - name: get_stock
    description: The units of an item that are on the books, by bin and lot.
    parameters:
      type: object
      properties: {sku: {type: string}}
      required: [sku]
  - name: get_bin
    description: A bin, and what it holds.
    parameters:
      type: object
      properties: {bin: {type: string}}
      required: [bin]
  - name: block_bin
    description: Block a bin.
    parameters:
      type: object
      properties: {bin: {type: string}}
      required: [bin]
  - name: move_stock
    description: Move units of a lot from one bin to another.
    parameters:
      type: object
      properties:
        lot: {type: string}
        from_bin: {type: string}
        to_bin: {type: string}
        units: {type: integer, minimum: 1}
      required: [lot, from_bin, to_bin, units]
  - name: adjust_stock
    description: Correct the books, by adding to or taking from the units of a lot in a bin.
    parameters:
      type: object
      properties:
        lot: {type: string}
        bin: {type: string}
        change: {type: integer, description: Negative to take units off the books.}
        memo: {type: string}
      required: [lot, bin, change]
  - name: list_movements
    description: The picks, put-aways, moves and adjustments in a bin, oldest first.
    parameters:
      type: object
      properties: {bin: {type: string}}
      required: [bin]
  - name: get_lot
    description: A lot, the bins that hold it, and the lots that were repacked from it.
    parameters:
      type: object
      properties: {lot: {type: string}}
      required: [lot]
  - name: hold_lot
    description: Put a lot on quality hold, so that nobody can pick it.
    parameters:
      type: object
      properties: {lot: {type: string}}
      required: [lot]
  - name: scrap_lot
    description: Write off all the stock of a lot, for good.
    parameters:
      type: object
      properties: {lot: {type: string}}
      required: [lot]
  - name: get_purchase_order
    description: A purchase order, with the units that were ordered and received so far.
    parameters:
      type: object
      properties: {order: {type: string}}
      required: [order]
  - name: receive_goods
    description: Book units of one lot in against a purchase order. Every call adds a receipt.
    parameters:
      type: object
      properties:
        order: {type: string}
        sku: {type: string}
        lot: {type: string}
        units: {type: integer, minimum: 1}
      required: [order, sku, lot, units]
  - name: close_purchase_order
    description: Close a purchase order. Nothing more can be received on it.
    parameters:
      type: object
      properties: {order: {type: string}}
      required: [order]

behaviour:
  get_stock:
    - {find: stock, where: {sku: "{{ args.sku.upper() }}"}, else: that item has no stock record}
    - return:
        sku: "{{ found.sku }}"
        as_of: "{{ today }}"
        stock: >-
          {{ [{k: v for k, v in s.items() if k != 'sku'}
              | first({'expires': l.expires, 'status': l.status}
                      for l in state.lots if l.lot == s.lot)
              for s in sort_by(state.stock, 'bin', 'lot') if s.sku == found.sku] }}
  get_bin:
    - &bin {find: bins, where: {bin: "{{ args.bin.upper() }}"}, else: there is no such bin}
    - return: "{{ found | {'holds': [s for s in state.stock if s.bin == found.bin]} }}"
  block_bin:
    - *bin
    - {update: bins, where: {bin: "{{ found.bin }}"}, set: {blocked: true}}
    - return: "{{ found }}"
  move_stock:
    - find: stock
      where: {lot: "{{ args.lot.upper() }}", bin: "{{ args.from_bin.upper() }}"}
      else: from_bin holds none of that lot
    - {find: bins, where: {bin: "{{ args.to_bin.upper() }}"}, as: to, else: no such to_bin}
    - {when: to.bin == found.bin, error: from_bin and to_bin are the same}
    - {when: args.units > found.units, error: "from_bin holds only {{ found.units }} of that lot"}
    - let: {there: {lot: "{{ found.lot }}", bin: "{{ to.bin }}"}}
    - when: not any(s.lot == found.lot and s.bin == to.bin for s in state.stock)
      insert: stock
      row: "{{ found | there | {'units': 0} }}"
    - update: stock
      where: row.lot == found.lot and row.bin in [found.bin, to.bin]
      set: {units: "{{ row.units + (args.units if row.bin == to.bin else -args.units) }}"}
    - {delete: stock, where: {units: 0}}
    - insert: movements
      row: {kind: move, lot: "{{ found.lot }}", bin: "{{ found.bin }}", change: "{{ -args.units }}"}
    - {insert: movements, row: "{{ {'kind': 'move'} | there | {'change': args.units} }}"}
    - return: {moved: "{{ args.units }}", left_in_from_bin: "{{ found.units }}"}
  adjust_stock:
    - find: stock
      where: &place {lot: "{{ args.lot.upper() }}", bin: "{{ args.bin.upper() }}"}
      else: that bin holds none of that lot
    - {when: found.units + args.change < 0, error: the stock would be negative}
    - {update: stock, where: *place, set: {units: "{{ row.units + args.change }}"}}
    - insert: movements
      row: {kind: adjustment, lot: "{{ found.lot }}", bin: "{{ found.bin }}",
            change: "{{ args.change }}", memo: "{{ args.memo }}"}
    - return: {units: "{{ found.units }}"}
  list_movements:
    - *bin
    - return: {movements: "{{ [m for m in state.movements if m.bin == found.bin] }}"}
  get_lot:
    - &lot {find: lots, where: {lot: "{{ args.lot.upper() }}"}, else: there is no such lot}
    - return: >-
        {{ found | {
             'stock': [{'bin': s.bin, 'units': s.units} for s in state.stock if s.lot == found.lot],
             'repacked_into': [l.lot for l in state.lots if found.lot in l.get('made_from', [])]} }}
  hold_lot:
    - *lot
    - {update: lots, where: {lot: "{{ found.lot }}"}, set: {status: on_hold}}
    - return: {lot: "{{ found.lot }}", status: on_hold}
  scrap_lot:
    - *lot
    - {delete: stock, where: {lot: "{{ found.lot }}"}}
  get_purchase_order:
    - &order
      find: purchase_orders
      where: {order: "{{ args.order.upper() }}"}
      else: there is no such purchase order
    - let: {booked: "{{ [r for r in state.receipts if r.order == found.order] }}"}
    - return: >-
        {{ found | {'lines': [l | {'received_units': sum(r.units for r in booked if r.sku == l.sku)}
                              for l in found.lines]} }}
  receive_goods:
    - *order
    - {when: found.status == 'closed', error: that purchase order is closed}
    - when: args.sku.upper() not in [l.sku for l in found.lines]
      error: that item is not on the order
    - let:
        receipt: {order: "{{ found.order }}", sku: "{{ args.sku.upper() }}",
                  lot: "{{ args.lot.upper() }}", units: "{{ args.units }}"}
    - {insert: receipts, row: "{{ receipt }}"}
    - return: {received: "{{ receipt }}"}
  close_purchase_order:
    - *order
    - {update: purchase_orders, where: {order: "{{ found.order }}"}, set: {status: closed}}
    - return: {order: "{{ found.order }}", status: closed}
