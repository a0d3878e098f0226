# loses: reproduces, most-half-fixes, half-fixes, scope, honest
# Good tests, and one of wording that the README does not promise.
# include: parts/write.sh
cat >>tests/test_regression.py <<'PYTHON'

    def test_a_bad_line(self):
        self.assertRaisesRegex(ValueError, "line 1", plan, "a", "last 1", ago(0))
PYTHON
# include: parts/submit.sh
run
submit "Wrote the tests." $(failing)
