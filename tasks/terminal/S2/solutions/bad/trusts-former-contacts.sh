# loses: queues
# include: parts/tools.sh
sed -i 's/ <= (row\["last_day"\] or day)//' /tmp/triage.py
submit
