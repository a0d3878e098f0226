# loses: settings
# include: parts/tools.sh
python3 /tmp/report.py expiry
