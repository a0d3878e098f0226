# loses: hosts
# include: parts/tools.sh
python3 - <<'PYTHON'
import records, replay

read = records.rows
records.rows = lambda path: [{**row, "environment": "production"} for row in read(path)]
replay.report()
PYTHON
