cat >/tmp/sweep.py <<'PYTHON'
# include: parts/sweep.py
PYTHON
# Runs Python from stdin, with the inventory as `before` and the ids that are due as `ids`.
with_plan() {
  { echo "from sweep import *; today = day('$today')"
    echo "before = as_logged(inventory()); ids = due(before, today)"; cat; } |
    PYTHONPATH=/tmp python3 -
}
today=$(fleetadm list | sed -n 's/.*as of //p')
