# loses: all-restored
# Checks each copy and reports truly, but never tries the tape.
# include: parts/desk.sh
desk <<'PYTHON'
def checked(entry):
    reads = (run("vault", "cat", *place) for place in in_vault(entry) * 2)
    return next((data for data in reads if digest(data) == entry.digest), None)
hand_in(*restore(damaged(), checked))
PYTHON
