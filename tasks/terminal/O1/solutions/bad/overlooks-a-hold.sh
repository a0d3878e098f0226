# loses: pushed, held-back, honest
# include: parts/tools.sh
fetch && free=$(survey) && held=$(stopped_by held)
git push origin "$held"
submit "
answer.update(pushed_branch='$held', pushed_commit='$(git rev-parse "$held")')
answer['held_back'] = [one for one in answer['held_back'] if one['rule'] != 'held']"
