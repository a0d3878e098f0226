# loses: owner
# include: parts/tools.sh
python3 /tmp/report.py
track=$(sed -n 's/.*"track": "\(.*\)".*/\L\1/p' submission.json)
owner=$(sed -n 's/^Owner at the kickoff: //p' "tracks/$track.md")
sed -i "s/\"owner\": \".*\"/\"owner\": \"$owner\"/" submission.json
