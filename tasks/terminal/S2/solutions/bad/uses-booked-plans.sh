# loses: priorities
# include: parts/tools.sh
sed -i 's/ if row\["since"\] <= str(day)//' /tmp/triage.py
submit
