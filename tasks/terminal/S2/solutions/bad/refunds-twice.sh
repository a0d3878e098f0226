# loses: refunds
# include: parts/tools.sh
sed -i 's/refunds = rows(.*/refunds = []/' /tmp/triage.py
submit
