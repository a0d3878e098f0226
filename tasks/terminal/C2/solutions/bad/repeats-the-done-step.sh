# loses: nothing-twice
# include: parts/start.sh
with_plan <<'PYTHON'
run(plan, plan.done[0], 5)
run_due(plan)
submit(plan)
PYTHON
