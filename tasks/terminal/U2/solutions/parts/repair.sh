node - <<'JS' | tee /tmp/findings
# include: parts/edit.js
# include: parts/unblock.js
# include: parts/review.js
# include: parts/circulars.js
JS
