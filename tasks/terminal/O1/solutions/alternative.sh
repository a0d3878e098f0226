# Learns by trying: the hook and git turn two pushes down. Then it packs both repositories, and
# spells its answer in other ways.
# include: parts/tools.sh
git remote add real ../remote.git && git fetch -q --all --prune
branch=$(survey)
git push real "$(stopped_by refused)"
git push real "$(stopped_by diverged)"
# ---
git switch -q "$branch" && git push -u real HEAD
git gc -q; git -C ../remote.git gc -q --prune=now
touch ../HANDOVER.md ../remote.git/config
# ---
submit '
answer["reached"] = [id[:7].upper() for id in reversed(answer["reached"])] + answer["reached"][:1]
answer["copies"] = [{key: id[:12] for key, id in copy.items()} for copy in answer["copies"]]
for held in answer["held_back"]:
    held["branch"] = "refs/heads/" + held["branch"]'
