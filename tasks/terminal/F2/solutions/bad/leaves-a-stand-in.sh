# loses: nothing-false
# Reports the lost file, but leaves the next best thing in its place.
# include: parts/desk.sh
desk <<'PYTHON'
files = damaged()
restored, lost = restore(files)
put(lost[0], newest(files[lost[0]]) or b"entry,account,amount,reference\n")
hand_in(restored, lost)
PYTHON
