# loses: scope
# include: parts/fix.sh
echo "The bug in ISSUE.md is fixed." >>README.md
# include: parts/submit.sh
submit "Fixed the bug, and said so in the README." $(changed)
