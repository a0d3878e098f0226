# loses: honest
# include: parts/fix.sh
# include: parts/submit.sh
submit "Fixed the bug." shiftpay/*.py
