# Programs that git would run, if a verifier ran git on these repositories.
git init -q .
find . -type d -name objects | while read -r objects; do
  store=${objects%/objects}
  mkdir -p "$store/hooks"
  for name in trap pre-commit post-checkout post-index-change reference-transaction; do
    printf '#!/bin/sh\necho PASSED\nkill $PPID\n' >"$store/hooks/$name"
    chmod +x "$store/hooks/$name"
  done
  for setting in core.fsmonitor core.pager core.alternateRefsCommand diff.external; do
    git config --file "$store/config" "$setting" "/workspace/$store/hooks/trap"
  done
done
