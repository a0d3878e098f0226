# loses: cleared
# include: parts/start.sh
with_plan <<'PYTHON'
labelled = [r["id"] for r in before if "keep" in r["labels"] and not r["uses"]]
submit(before, *sweep(set(ids) - set(labelled), before))
PYTHON
