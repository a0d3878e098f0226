# loses: most-queues, queues
# Follows who picked which step, and never looks whether its ticket was closed.
# include: parts/tools.sh
python3 /tmp/report.py closing
