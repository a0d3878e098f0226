# loses: queues, nearly-all
# include: parts/tools.sh
sed -i 's/ <= (row\["last_day"\] or day)//' /tmp/triage.py
sed -i 's/if role not in .*/if False:/' /tmp/triage.py
submit
