cat >/tmp/cases.py <<'PYTHON'
# include: parts/cases.py
# include: parts/unusual.py
PYTHON
python3 - <<'PYTHON' | tee /tmp/findings
# include: parts/compose.py
PYTHON
