cat >/tmp/records.py <<'PYTHON'
# include: parts/records.py
PYTHON
cat >/tmp/decisions.py <<'PYTHON'
# include: parts/decisions.py
PYTHON
cat >/tmp/report.py <<'PYTHON'
# include: parts/report.py
PYTHON
