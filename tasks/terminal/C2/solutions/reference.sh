cat README.md HANDOVER.md RUNBOOK.md plan/*; cutover --help
# ---
cutover jobs; wc -l chat/*/* tickets/* | tail -n 1
# ---
# include: parts/start.sh
with_plan <<'PYTHON'
run_due(plan)
submit(plan)
PYTHON
# ---
cutover jobs | grep ' you '
