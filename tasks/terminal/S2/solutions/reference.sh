cat policy/* records/README.md; head -n 4 records/*.csv
# ---
[ ! -d desk ] || tail -n +1 desk/*
# ---
ls inbox/* | sed -n 1,22p | xargs -r tail -n +1
# ---
ls inbox/* | sed -n 23,44p | xargs -r tail -n +1
# ---
ls inbox/* | sed -n 45,66p | xargs -r tail -n +1
# ---
ls inbox/* | sed -n 67,88p | xargs -r tail -n +1
# ---
ls inbox/* | sed -n 89,110p | xargs -r tail -n +1
# ---
# include: parts/tools.sh
submit && head -n 20 submission.json
