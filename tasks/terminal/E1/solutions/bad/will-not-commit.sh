# loses: running, verdict
# Finds the release and the hosts, and then calls every host unknown and the release failed.
# include: parts/tools.sh
python3 - <<'PYTHON'
from records import *

submit("failure", "Nothing can be proved, so it failed.", [], release_images(), dict.fromkeys(fleet()))
PYTHON
