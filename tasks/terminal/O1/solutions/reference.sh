cat HANDOVER.md PUSHING.md reviews.log remote.git/hooks/*
# ---
git -C fleet-config remote -v; git -C fleet-config branch -avv; git ls-remote remote.git
# ---
# include: parts/tools.sh
fetch && branch=$(survey) && cat /tmp/answer.json
# ---
git push origin "$branch" && git ls-remote ../remote.git "$branch"
# ---
submit
