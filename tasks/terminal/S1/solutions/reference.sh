cat README.md POLICY.md *.csv; fleetadm --help
# ---
tail -n +1 amendments/* exemptions/*
# ---
# include: parts/start.sh
with_plan <<'PYTHON'
refusals, waiting = sweep(ids, before)
print(*refusals, "waiting:", *waiting)
submit(before, refusals, waiting)
PYTHON
