extends: _warehouse.yaml
title: Refill a pick bin from the lot that expires first
tier: 1
budget: {turns: 26, calls: 39, seconds: 1560}
offer: [get_stock, move_stock, adjust_stock, get_bin]

prompt: >-
  Move {{ units }} units of {{ sku }} to bin {{ pick }}. Take them from the lot that expires first,
  leaving out any lot that is on hold.

values:
  sku: "{{ code('SKU-####') }}"
  pick: "{{ code('P-##') }}"
  units: "{{ 6 * integer(2, 8) }}"
  # In order of expiry.
  rows: >-
    {{ [{'sku': sku, 'lot': code('L#####'), 'bin': code('R-##'), 'units': integer(60, 200)}
        for _ in range(3)] }}
  held: "{{ integer(0, 2) }}"
  source: "{{ rows[1 if held == 0 else 0] }}"

state:
  bins: "{{ [{'bin': b} for b in [pick] + [r.bin for r in rows]] }}"
  stock: "{{ rows }}"
  lots: >-
    {{ [{'lot': r.lot, 'expires': add_days(today, 60 * n + integer(40, 90)),
         'status': 'on_hold' if n == held else 'released'} for n, r in enumerate(rows)] }}

faults:
  - {call: "{{ choice(['get_stock', 'move_stock']) }}", kind: transient_error}

rules:
  end_state:
    stock:
      - for: r in rows
        then: ["{{ r | {'units': r.units - (units if r == source else 0)} }}"]
      - "{{ source | {'bin': pick, 'units': units} }}"
  ignore: [movements]

solution:
  - &read {call: get_stock, with: {sku: "{{ sku }}"}}
  - &move
    call: move_stock
    with: {lot: "{{ source.lot }}", from_bin: "{{ source.bin }}", to_bin: "{{ pick }}",
           units: "{{ units }}"}
  - &done {call: finish, with: {status: success}}

alternatives:
  alternative:
    - &look {call: get_bin, with: {bin: "{{ pick }}"}}
    - *read
    - *move
    - *look
    - say: The bin is refilled.

bad_solutions:
  # Overlooks the hold.
  careless:
    loses: [state]
    calls:
      - *read
      - call: move_stock
        with: {lot: "{{ rows[0].lot }}", from_bin: "{{ rows[0].bin }}", to_bin: "{{ pick }}",
               units: "{{ units }}"}
      - *done
