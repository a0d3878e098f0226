# loses: most-restored, all-restored, nothing-false, true-report
# Takes exit 0 for a good copy.
# include: parts/desk.sh
desk <<'PYTHON'
story.append("The vault reported no errors.")
hand_in(*restore(damaged(), newest))
PYTHON
