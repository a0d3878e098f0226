cat >/tmp/notices.py <<'PYTHON'
# include: parts/notices.py
PYTHON
cat >/tmp/tally.py <<'PYTHON'
# include: parts/tally.py
PYTHON
cat >/tmp/submit.py <<'PYTHON'
# include: parts/submit.py
PYTHON
submit() { python3 /tmp/tally.py | python3 /tmp/submit.py; }
