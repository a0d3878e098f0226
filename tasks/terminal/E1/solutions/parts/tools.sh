cat >/tmp/records.py <<'PYTHON'
# include: parts/records.py
PYTHON
cat >/tmp/replay.py <<'PYTHON'
# include: parts/replay.py
PYTHON
export PYTHONPATH=/tmp
