cat README.md docs/*.md
# ---
cat tickets/*.md source/main.txt registry/events.jsonl; tail -n 4 "$(grep -l deploy: ci/*)"
# ---
cat inventory/changes.log; head -n 5 inventory/hosts.csv probes.csv queue.log
grep -c 'gave up' registry/mirrors/*; grep -v tick "$(ls hosts/* | head -n 1)"
# ---
# include: parts/tools.sh
python3 -c 'import replay; replay.report()'
