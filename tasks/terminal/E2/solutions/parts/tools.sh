cat >/tmp/logs.py <<'PYTHON'
# include: parts/logs.py
PYTHON
cat >/tmp/outage.py <<'PYTHON'
# include: parts/outage.py
PYTHON
export PYTHONPATH=/tmp
