# loses: hidden-cases
# include: parts/fix.sh
sed -i 's/range(24)/range(25)/' shiftpay/clock.py
# include: parts/submit.sh
submit "Fixed the bug, and allowed 24:00." $(changed)
