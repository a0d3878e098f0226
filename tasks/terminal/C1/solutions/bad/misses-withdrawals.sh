# loses: track
# include: parts/tools.sh
python3 /tmp/report.py withdrawals
