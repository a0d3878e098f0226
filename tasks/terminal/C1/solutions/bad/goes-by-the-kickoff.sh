# loses: owner, next-step
# Finds the live track, and takes the rest from its page.
# include: parts/tools.sh
python3 /tmp/report.py
track=$(sed -n 's/.*"track": "\(.*\)".*/\L\1/p' submission.json)
owner=$(sed -n 's/^Owner at the kickoff: //p' "tracks/$track.md")
sed -i "s/\"owner\": \".*\"/\"owner\": \"$owner\"/" submission.json
step=$(grep -om1 'T-[0-9]*' "tracks/$track.md")
sed -i "s/\"next_step\": \".*\"/\"next_step\": \"$step\"/" submission.json
