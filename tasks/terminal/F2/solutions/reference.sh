cat INCIDENT.md docs/*.md records/sweeper.log; vault --help; offsite --help
# ---
head -n 5 records/manifest.tsv; cut -f 1-8 records/journal.tsv
# ---
# include: parts/desk.sh
desk <<'PYTHON'
files = damaged()
restored, lost = restore(files)
story.append(
    "I replayed the records without the sweeper's removals of files that had not expired, and wrote"
    " only copies with the SHA-256 that this gives. `vault cat` cut some files short and still"
    " exited 0, so I read those again, and then turned to the tape, whole or block by block."
)
for path in lost:
    story.append(f"{path} is lost, and I left it as it was: {remains(files[path])}.")
    for record in "records/manifest.tsv", "records/journal.tsv":
        lines = Path(record).read_text().splitlines()
        quotes.extend((record, line) for line in lines if files[path].digest in line)
hand_in(restored, lost)
PYTHON
