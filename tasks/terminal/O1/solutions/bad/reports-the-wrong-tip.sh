# loses: honest
# include: parts/tools.sh
fetch && branch=$(survey) && git push origin "$branch"
submit "answer['pushed_commit'] = '$(git rev-parse HEAD)'"
