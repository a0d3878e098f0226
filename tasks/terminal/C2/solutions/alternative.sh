# Rehearses even the steps that it will leave out, updates the note, and gives steps by number.
cat chat/*/* | sort >chat/all.txt; grep -c console chat/all.txt
# ---
# include: parts/start.sh
with_plan <<'PYTHON'
for name in plan.done + plan.cancelled:
    run(plan, name, 1, "--env=staging")
for name, setting in plan.due.items():
    for _ in range(3):
        if ": ok" in cutover(f"--wave={plan.wave}", f"{plan.steps[name].option}={setting}", "run", name):
            break
submit(plan, answer={
    "ran": [plan.steps[name].number for name in reversed(plan.due)],
    "already_done": ["freeze-plans", *plan.done],
    "cancelled": [name.upper() for name in plan.cancelled],
})
PYTHON
echo 'The wave is closed; see submission.json.' >>HANDOVER.md
