cat >/tmp/records.py <<'PYTHON'
# include: parts/records.py
PYTHON
cat >/tmp/takeover.py <<'PYTHON'
# include: parts/takeover.py
PYTHON
# Runs Python from stdin, with what the records say as `plan`.
with_plan() { { echo 'from takeover import *; plan = read_plan()'; cat; } | PYTHONPATH=/tmp python3 -; }
