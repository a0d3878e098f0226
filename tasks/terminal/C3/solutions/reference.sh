cat README.md request.txt ops/README.md relay-config/{README.md,sites.txt,docs/*}
# ---
grep -A1 "site=$(sed -n 's/^site: //p' request.txt)" ops/deploys.log | tail -n 20
git -C relay-config log --all --graph --oneline --decorate | head -n 30
# ---
tail -n +1 notes/*
# ---
# include: parts/tools.sh
python3 /tmp/report.py
