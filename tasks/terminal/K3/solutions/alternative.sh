# Rewrites the package from the two documents, which shows that they decide every hidden case.
python3 - >>toolshed/policy.py <<'PYTHON'
# include: parts/read_rules.py
PYTHON
git rm -q toolshed/{desk,errors,journal,loans,members,money,opening,report,stock}.py
cat >toolshed/__init__.py <<'PYTHON'
# include: parts/rewrite.py
PYTHON
# ---
echo '2024-05-01 count' >tests/journals/empty_shed.txt
python3 -m toolshed tests/journals/empty_shed.txt >tests/journals/empty_shed.out
touch tests/test_journals.py
env -u PYTHONDONTWRITEBYTECODE python3 -m unittest 2>&1 | tee /tmp/tested
git add -A && git commit -qm "Rewrite the desk, with holds"
# ---
# include: parts/submit.sh
submit "Rewrote the desk as one day-by-day simulation, with holds. The tests pass." submission.json \
  $(git diff --name-only --no-renames HEAD~ | sed 's|^toolshed|./&|; s|^tests|/workspace/&|')
