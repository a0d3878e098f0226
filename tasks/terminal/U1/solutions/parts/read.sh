python3 - <<'PYTHON'
# include: parts/read_brief.py
PYTHON
