cat policy/* records/README.md; head -n 4 records/*.csv
# ---
ls inbox | head -n 16 | (cd inbox && xargs tail -n +1)
# ---
ls inbox | sed -n 17,32p | (cd inbox && xargs -r tail -n +1)
# ---
ls inbox | tail -n +33 | (cd inbox && xargs -r tail -n +1)
# ---
# include: parts/tools.sh
submit && head -n 20 submission.json
