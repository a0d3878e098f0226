cat README.md docs/next-release.md build.json; node scripts/build.js
# ---
tail -n +1 src/*.js data/*.csv
# ---
cat docs/circulars/*.md
# ---
find docs -name '*.csv' -exec head -5 {} +
# ---
# include: parts/repair.sh
git diff --stat
# ---
# include: parts/extend.sh
# ---
(node scripts/build.js && node --test) >/tmp/tested 2>&1; tail /tmp/tested
# ---
# include: parts/submit.sh
grep -q ' fail 0$' /tmp/tested &&
  submit "$(cat /tmp/findings) The build and the tests pass; the rules that the tests do not cover \
I checked only by reading." $(changed)
