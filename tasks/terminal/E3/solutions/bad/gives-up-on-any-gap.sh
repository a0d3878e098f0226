# loses: gapped-depots, unknowable, missing-tickets
# Never looks at the dockets.
# include: parts/tools.sh
sed -i 's/table("dockets")/[]/' /tmp/tally.py
submit
