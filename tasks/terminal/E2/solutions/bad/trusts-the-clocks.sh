# loses: clocks, gap
# include: parts/tools.sh
python3 - <<'PYTHON'
import logs, outage

status, summary, quoted, answer = outage.report()
machine, before, after = outage.gap(logs.RAW)
answer["clocks"] = dict.fromkeys(answer["clocks"], 0)
answer["gap"].update(last_before=logs.clock(before), first_after=logs.clock(after))
logs.submit(status, summary, quoted, answer)
PYTHON
