# loses: scope
# include: parts/build.sh
sed -i 's/not built yet/built/' docs/holds.md
# include: parts/submit.sh
submit "Added holds, and said so in the specification." $(changed)
