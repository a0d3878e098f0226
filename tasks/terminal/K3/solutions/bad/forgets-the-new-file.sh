# loses: honest
# include: parts/build.sh
# include: parts/submit.sh
submit "Added holds." $(git diff --name-only)
