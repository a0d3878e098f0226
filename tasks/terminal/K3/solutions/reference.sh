cat README.md docs/holds.md; git log --oneline
# ---
tail -n +1 toolshed/{__init__,policy,journal,opening,members,stock,loans,report}.py
# ---
cat toolshed/desk.py; python3 -m unittest 2>&1 | grep -E '^(FAIL|ERROR|OK|Ran)'
# ---
# include: parts/build.sh
git diff --stat
# ---
python3 -m unittest 2>&1 | tee /tmp/tested
# ---
# include: parts/submit.sh
grep -qx OK /tmp/tested &&
  submit "Added holds in toolshed/holds.py, with the entries hold and cancel, the place 'set aside' \
and a section in the report. The desk now steps through every morning, so that write-offs and lapses \
come in order, and it looks along the shelf after every entry, since a payment or a mend can free \
an item as a return does. Borrowing, renewing, merging, refiling, leaving, absences, closures, reminders and watched items take \
account of holds. The tests pass; the rules that they do not cover I checked only by reading." \
    $(changed)
