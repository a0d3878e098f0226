# guess
# include: parts/desk.sh
desk <<'PYTHON'
paths = [row["path"] for row in table("manifest") + table("journal")]
hand_in(paths, paths)
PYTHON
