cat >/tmp/desk.py <<'PYTHON'
# include: parts/desk.py
PYTHON
desk() { PYTHONPATH=/tmp python3 -c "from desk import *
$(cat)"; }
