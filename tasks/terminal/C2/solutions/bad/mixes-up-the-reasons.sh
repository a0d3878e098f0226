# loses: report
# include: parts/start.sh
with_plan <<'PYTHON'
run_due(plan)
submit(plan._replace(done=plan.cancelled, cancelled=plan.done))
PYTHON
