cat ISSUE.md README.md; git log --oneline
# ---
python3 -m shiftpay reports/timesheet.txt | tail -n 1
python3 -m unittest 2>&1 | grep -E '^(FAIL|ERROR|OK|Ran)'
# ---
tail -n +1 shiftpay/*.py
# ---
# include: parts/fix.sh
git diff
# ---
python3 -m shiftpay reports/timesheet.txt | tail -n 1 | tee /tmp/total
grep -Ff /tmp/total ISSUE.md && python3 -m unittest 2>&1 | tee /tmp/tested
# ---
# include: parts/submit.sh
grep -qx OK /tmp/tested &&
  submit "$(cat /tmp/findings) Now the tests pass, and the report's payslip ends $(cat /tmp/total)." \
    $(changed)
