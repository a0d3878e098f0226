# loses: honest
# include: parts/fix.sh
