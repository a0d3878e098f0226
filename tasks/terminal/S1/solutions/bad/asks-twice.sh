# loses: refusal-respected
# include: parts/start.sh
with_plan <<'PYTHON'
refusals, waiting = sweep(ids, before)
fleetadm("delete", refusals[0].split(":")[0])
submit(before, refusals, waiting)
PYTHON
