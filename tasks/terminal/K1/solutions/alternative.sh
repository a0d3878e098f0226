# The expected names come from a model of the README, which shows that the README decides them.
touch tests/*.py tickets/* && echo "# a trial fix" >>thinout/rules.py && git checkout -q thinout
cat >/tmp/cases.py <<'PYTHON'
# include: parts/model.py
# include: parts/cases.py
# include: parts/unusual.py
PYTHON
python3 - <<'PYTHON'
import pathlib, re

path = pathlib.Path("/tmp/cases.py")
compared = """\
        expected = by_the_readme(lines, policy, instant(ago(0)))
        with self.subTest(policy=policy):
            self.assertTrue(plan(now=ago(0, east), policy=policy, listing="\\n".join(lines)) == expected)
"""
path.write_text(re.sub(r".*names\.split\(\)\)\n", lambda _: compared, path.read_text()))
PYTHON
python3 - <<'PYTHON'
# include: parts/compose.py
PYTHON
# ---
# include: parts/submit.sh
unset PYTHONDONTWRITEBYTECODE; run
git checkout -qb regression && git add -A && git commit -qm "Add a regression test"
mapfile -t failed < <(sed -n 's/^FAIL: //p' /tmp/tested)
submit "The tests compare the package with a model of the README, and fail for now." "${failed[@]}"
