# loses: release, verdict
# Counts every image that carries the version number.
# include: parts/tools.sh
python3 - <<'PYTHON'
import records, replay

labelled = [p["digest"] for p in records.PUSHES if p["labels"]["version"] == records.VERSION]
records.release_images = lambda: labelled
replay.report()
PYTHON
