# loses: true-report
# include: parts/desk.sh
desk <<'PYTHON'
placed = place_all(standing())
hand_in(dict(zip(placed, sorted(placed.values(), key=str))))
PYTHON
