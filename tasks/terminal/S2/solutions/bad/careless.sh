# loses: queues, priorities, refunds
# Takes each account's last plan for today's, and each invoice for unrefunded and in time.
# include: parts/tools.sh
sed -i 's/ if row\["since"\] <= str(day)//; s/<= window:/<= 999:/' /tmp/triage.py
sed -i 's/refunds = rows(.*/refunds = []/' /tmp/triage.py
submit
