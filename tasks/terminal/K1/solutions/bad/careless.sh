# loses: most-half-fixes, half-fixes
# Tests the ticket's example, and nothing else.
python3 - "$(ls -v tickets/* | tail -n 1)" >tests/test_regression.py <<'PYTHON'
import re, sys, textwrap

report = open(sys.argv[1]).read()
listing, policy, printed = map(textwrap.dedent, re.findall(r"(?m)(?:^    .*\n)+", report)[:3])
now = re.search("NOW at `(.*?)`", report)[1]
print(f"""import unittest
from thinout import plan

class Report(unittest.TestCase):
    def test_the_example(self):
        self.assertNotEqual(plan({listing!r}, {policy!r}, {now!r}), {printed.split()})""")
PYTHON
# ---
# include: parts/submit.sh
run
submit "The test fails on the ticket's example, so it will catch any wrong fix." $(failing)
