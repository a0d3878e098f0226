# loses: whole-depots
# Drops every repeat of a ticket, and its revisions with them.
# include: parts/tools.sh
sed -i 's/if key not in tickets or .*/if key not in tickets:/' /tmp/tally.py
submit
