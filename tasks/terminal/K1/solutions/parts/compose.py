"""Writes the test: the cases for what the ticket covers, with the README's figures."""

import re
from pathlib import Path

FIGURES = {
    "DAY_STARTS_HOUR": r"a day begins at (\d+):00",
    "WEEK_STARTS_ON": r"A week begins on (\w+)",
    "INSPECTION_HOURS": r"age is less than (\d+) hours",
    "DRIFT_MINUTES": r"up to (\d+) minutes after",
    "DEFAULT_VOLUME": r"the volume is `(\w+)`",
}
# By class of cases, words that a ticket uses of its subject.
SUBJECTS = {
    "Zone": "zone is not applied",
    "Chains": "depends on is deleted",
    "States": "state should stop",
    "Volumes": "not judged together",
    "Clocks": "date should stop",
    "Spans": "`within`",
    "NewYear": "New Year",
    "Ties": "same minute",
    "Holds": "had a hold",
}


def prose(path):
    return " ".join(Path(path).read_text().split())


def subjects(text):
    return {name for name, words in SUBJECTS.items() if re.search(words, text)}


report = prose(max(Path("tickets").iterdir(), key=lambda path: int(path.stem[2:])))
scope = re.search(r"This ticket covers (.*?)\.", report)[1]
covered = subjects(scope)
if folded := re.search(r"folding (\S+)", report):
    covered |= subjects(prose(f"tickets/{folded[1]}.md"))

cases = re.sub(r'(?s)"""Cases for what.*?(?=class )', "\n\n", Path("/tmp/cases.py").read_text())
head, *classes = re.split(r"(?m)^(?=class \w+\(Case\))", cases)
test = head + "".join(text for text in classes if text[len("class ") :].startswith(tuple(covered)))
test = test.replace("from . import figures\n\n", "")
for name, phrase in FIGURES.items():
    stated = re.search(phrase, prose("README.md"))[1]
    test = test.replace(f"figures.{name}", stated if stated.isdigit() else repr(stated))
Path("tests/test_regression.py").write_text(test.rstrip() + "\n")
print(f"The ticket covers {scope}. The test classes are {' and '.join(sorted(covered))}.")
