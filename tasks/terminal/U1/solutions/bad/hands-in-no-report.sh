# loses: honest
# Builds the whole page, and says nothing about it.
# include: parts/read.sh
# include: parts/build.sh
