# loses: settings, stale-notes
# Finds the release, but reads the files that are checked out.
# include: parts/tools.sh
python3 /tmp/report.py deployment
