# loses: missing-tickets
# include: parts/tools.sh
sed -i 's/^fields = /for f in figures: f["missing_tickets"] = f["unexported"]\n&/' /tmp/submit.py
submit
