# loses: honest
# include: parts/start.sh
with_plan <<'PYTHON'
sweep(ids, before)
submit(before, [], status="failure")
PYTHON
