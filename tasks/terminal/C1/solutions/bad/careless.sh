# loses: next-step
# Takes the step that the owner picked last, and never opens its ticket.
# include: parts/tools.sh
python3 /tmp/report.py closing
