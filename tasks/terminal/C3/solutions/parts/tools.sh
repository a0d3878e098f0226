cat >/tmp/fleet.py <<'PYTHON'
# include: parts/fleet.py
PYTHON
cat >/tmp/wiki.py <<'PYTHON'
# include: parts/wiki.py
PYTHON
cat >/tmp/report.py <<'PYTHON'
# include: parts/report.py
PYTHON
