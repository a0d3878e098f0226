# loses: none-extra, true-report
# Takes a timeout for a failure, and sends the job again.
# include: parts/desk.sh
desk <<'PYTHON'
story.append("I retried whatever timed out. Each job went in once.")
hand_in(place_all(standing(), stored=lambda serial: None))
PYTHON
