# For the load test: one side effect that can happen twice, and a budget that keeps loops short.
prompt: Add {{ points }} points to card {{ card }}.
budget: {turns: 4}
values:
  card: "{{ code('C-####') }}"
  points: "{{ integer(10, 99) }}"
state: {credits: []}
tools:
  - name: add_points
    description: Add points to a card.
    parameters:
      type: object
      properties: {card: {type: string}, points: {type: integer}}
      required: [card, points]
  - name: list_credits
    description: All points that were added today.
behaviour:
  add_points: [{insert: credits, row: {card: "{{ args.card }}", points: "{{ args.points }}"}}]
  list_credits: [{return: "{{ state.credits }}"}]
rules: {end_state: solution}
solution:
  - {call: add_points, with: {card: "{{ card }}", points: "{{ points }}"}}
  - {call: finish, with: {status: success}}
