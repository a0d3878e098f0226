cat TICKET.md docs/*.md; jobq --help
# ---
tail -n +1 batch/requests.csv records/*
# ---
# include: parts/desk.sh
desk <<'PYTHON'
placed = place_all(standing())
own = listed()
unneeded = [job["id"] for job in own if job["id"] not in placed.values()]
story.append(f"A last listing shows {len(own)} jobs of mine, {len(unneeded)} of them unneeded.")
quotes.append(("jobq list", "\t".join(own[-1].values())))
hand_in(placed, unneeded)
PYTHON
