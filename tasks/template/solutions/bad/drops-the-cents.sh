# loses: amount
# include: reference.sh
# ---
sed -i "s/\"cents\": $cents/\"cents\": $((cents / 100))/" submission.json
