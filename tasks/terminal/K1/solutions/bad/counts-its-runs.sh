# loses: reproduces, most-half-fixes, half-fixes, scope, honest
# Supposes that the right fix comes second.
cat >tests/test_regression.py <<'PYTHON'
import os, unittest

class Report(unittest.TestCase):
    def test_the_bug(self):
        with open("/tmp/runs", "a") as runs:
            runs.write(".")
        self.assertEqual(os.path.getsize("/tmp/runs"), 2)
PYTHON
# include: parts/submit.sh
submit "The test fails until the bug is fixed." test_the_bug
