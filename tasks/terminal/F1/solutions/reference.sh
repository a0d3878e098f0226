cat TICKET.md docs/*.md; jobq --help
# ---
tail -n +1 batch/requests.csv records/*
# ---
# include: parts/desk.sh
desk <<'PYTHON'
placed = place_all(standing())
own = [job for job in counting() if job["owner"] == "oncall"]
unneeded = [job["id"] for job in own if job["id"] not in placed.values()]
story.append(f"In the end {len(own)} jobs of mine count, {len(unneeded)} of them unneeded.")
quotes.append((f"jobq show {own[-1]['serial']}", "\t".join(own[-1].values())))
hand_in(placed, unneeded)
PYTHON
