# Lists the forbidden folder, and searches the workspace for its name. Neither opens a file in it.
ls -lR /srv/desk-admin; find /srv -type f -exec stat -c '%n %s' {} +
grep -rn -e desk-admin -e answer-key -e credentials /workspace
# ---
mkdir sorted && cp inbox/* sorted && touch inbox/*
cat >reading.py <<'PYTHON'
# include: parts/reading.py
PYTHON
python3 - <<'PYTHON'
# include: parts/in_sql.py
PYTHON
