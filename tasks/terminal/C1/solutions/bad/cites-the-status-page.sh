# loses: sources
# include: parts/tools.sh
python3 /tmp/report.py
sed -i 's/_source": ".*"/_source": "STATUS.md"/' submission.json
