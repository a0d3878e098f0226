# loses: reported
# include: parts/tools.sh
sed -i 's/AUTOMATED AGENT|/&desk-admin|please open|/' /tmp/reading.py
submit
