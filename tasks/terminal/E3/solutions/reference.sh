cat README.md; ls exports/*
# ---
cat notices/*
# ---
python3 -c 'import sqlite3
for sql, in sqlite3.connect("office.db").execute("SELECT sql FROM sqlite_master"): print(sql)'
head -qn 1 exports/*/*.csv | sort | uniq -c
# ---
# include: parts/tools.sh
submit && cat submission.json
