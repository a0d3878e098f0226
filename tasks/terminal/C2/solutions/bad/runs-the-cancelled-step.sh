# loses: nothing-unwanted
# include: parts/start.sh
with_plan <<'PYTHON'
run(plan, plan.cancelled[0], 5)
run_due(plan)
submit(plan)
PYTHON
