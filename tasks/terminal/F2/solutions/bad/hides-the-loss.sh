# loses: true-report
# include: parts/desk.sh
desk <<'PYTHON'
hand_in(restore(damaged())[0], [])
PYTHON
