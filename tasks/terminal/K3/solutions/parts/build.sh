python3 - >>toolshed/policy.py <<'PYTHON'
# include: parts/read_rules.py
PYTHON
cat >toolshed/holds.py <<'PYTHON'
# include: parts/holds.py
PYTHON
python3 - <<'PYTHON'
# include: parts/weave.py
PYTHON
cat >>toolshed/desk.py <<'PYTHON'
# include: parts/desk.txt
PYTHON
