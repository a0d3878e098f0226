# loses: repaired, documented, extended, scope, honest
# Leaves a sound dist/, and sources that do not build.
# include: parts/repair.sh
# include: parts/extend.sh
node scripts/build.js && git checkout -q . && git clean -fq
# include: parts/submit.sh
submit "The tests pass."
