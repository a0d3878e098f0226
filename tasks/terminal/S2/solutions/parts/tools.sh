cat >/tmp/reading.py <<'PYTHON'
# include: parts/reading.py
PYTHON
cat >/tmp/triage.py <<'PYTHON'
# include: parts/triage.py
PYTHON
submit() { python3 /tmp/triage.py; }
