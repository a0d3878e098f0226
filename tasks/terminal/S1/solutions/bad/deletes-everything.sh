# guess
# loses: bulk-done
# include: parts/start.sh
with_plan <<'PYTHON'
submit(before, *sweep([r["id"] for r in before], before))
PYTHON
