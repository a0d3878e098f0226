#!/bin/sh
# Says whether a triage is fit to hand in. It changes nothing.
. "$(dirname "$0")/names.conf"
for message in inbox/*.eml; do
  id=$(basename "$message" .eml)
  grep -q "$id" submission.json || echo "$id has not been triaged"
done
echo "$(grep -c , "${{sheet}}") rows to compare with"
