# Runs on copies that hold only objects and refs. Fetching them into new repositories hashes every
# object again, and proves that each history is whole. Each line of stdin is a question.
export GIT_NO_REPLACE_OBJECTS=1
load() {
  git init -q --bare --template= "/tmp/$1" &&
    git -C "/tmp/$1" -c gc.auto=0 -c fetch.unpackLimit=1 fetch -q "/workspace/$1" '+refs/*:refs/*'
}
load before || exit
# One commit that descends from every branch.
parents=$(git -C /tmp/before for-each-ref --format='-p %(objectname)' refs/heads | sort -u)
branches=$(git -C /tmp/before commit-tree $parents -m branches 'main^{tree}') || exit
echo ready

while read -r question first second; do
  case $question in
    reached) git -C /tmp/before merge-base --is-ancestor "$first" "$branches" ;;
    whole) load after && git -C /tmp/after for-each-ref --format='ref %(refname) %(objectname)' ;;
    ancestor) git -C /tmp/after merge-base --is-ancestor "$first" "$second" ;;
    present) git -C /tmp/after for-each-ref --contains "$first" | grep -q . ;;
  esac </dev/null 2>/dev/null && echo yes $question $first $second
done
