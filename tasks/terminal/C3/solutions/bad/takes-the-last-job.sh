# loses: release
# Takes the last release that a job names for the site, whatever became of it.
# include: parts/tools.sh
python3 /tmp/report.py
site=$(sed -n 's/^site: //p' request.txt)
tag=$(sed -n "s/.*release=\(.*\) tree=.* site=$site .*/\1/p" ops/deploys.log | tail -n 1)
sed -i "s/\"release\": \".*\"/\"release\": \"$tag\"/" submission.json
