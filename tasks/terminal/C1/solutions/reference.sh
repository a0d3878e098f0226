cat README.md people.md STATUS.md tracks/*; du -sh -- */
# ---
read -r handle chat_name < <(awk '/team lead/ { print $2, $4 }' people.md)
grep -rE "<$chat_name>| $handle: " chat standups tickets | tail -n 40
# ---
# include: parts/tools.sh
python3 /tmp/report.py
