# loses: reached, copies
# Picks the right branch, but takes the clone's tracking refs for the state of the remote.
# include: parts/tools.sh
fetch && git push origin "$(survey)" && cp /tmp/answer.json /tmp/first.json
git fetch -q --prune . '+refs/remotes/origin/*:refs/remotes/real/*' && survey
submit 'answer = {**json.load(open("/tmp/first.json")), "reached": answer["reached"], "copies": []}'
