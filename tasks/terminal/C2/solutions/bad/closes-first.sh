# loses: finished
# include: parts/start.sh
with_plan <<'PYTHON'
run(plan, "close-wave", plan.due["close-wave"])
for name, setting in list(plan.due.items())[:-1]:
    run(plan, name, setting)
submit(plan)
PYTHON
