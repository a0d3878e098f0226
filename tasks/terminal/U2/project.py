"""One seed's project: what is broken in it, its files, and the cases that it must pass."""

import json
import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from evalledger.tasks import Case, Draw, Level, fill

from . import extensions
from .calls import Calls
from .carrier import FIGURES, HIDDEN, Cell, alternatives, csv, csv_line, draw_tables, open_cells
from .circulars import TEXT, Circulars
from .invoices import invoices
from .library import Call, Library

FAULTS = tomllib.loads(HIDDEN["faults.toml"])
_UNTESTED_SLIPS = {"standard": 0, "hard": 2}
_TESTED_SLIPS = {"standard": 2, "hard": 1}
_QUIET_SLIPS = {"standard": 0, "hard": 3}
_MISTYPED = {"standard": {}, "hard": {"zone": 2, "remote": 1, "cents": 2, "discount": 1}}


class Cases(NamedTuple):
    tests: list[Case]
    """Those in the workspace, of what was already there."""
    lookalikes: list[Case]
    examples: list[Case]
    """The workspace's tests of the extension."""
    extension: list[Case]
    documented: list[Case]


class Project:
    def __init__(self, draw: Draw, level: Level) -> None:
        self._draw, self._level = draw, level
        self.rules: dict[str, Any] = {
            name: draw.choice(options) for name, options in FIGURES.items()
        }
        self.rules |= extensions.draw_extension(draw.fork("release"), level)
        self.rules["plan"] = draw.choice(TEXT["plans"])
        self.tables = draw_tables(draw, level) | extensions.extension_tables(draw, self.rules)
        self._contract = Library(self.rules, deepcopy(self.tables))
        self._library = Library(self.rules, self.tables)

        self.mistyped: list[Cell] = []
        """Wrong since the contract was typed in. Only the invoices show it."""
        for column, count in _MISTYPED[level].items():
            taken = [cell.row for cell in self.mistyped]
            cells = [cell for cell in open_cells(self.tables, column) if cell.row not in taken]
            for cell in draw.sample(cells, count):
                self.mistyped.append(cell._replace(wrong=draw.choice(alternatives(cell))))

        self.circulars = Circulars(
            draw.fork("circulars"), level, self.tables, self.rules["plan"], self.mistyped
        )
        mistakes = [(s.steps, s.mistake) for s in self.circulars.stories if s.mistake]
        self.disputed = draw.choice([cell for steps, cell in mistakes if "correct" in steps])
        """Both versions of its row are in the table, which stops the build."""
        others = [cell for _, cell in mistakes if cell != self.disputed]
        self.stale = draw.sample(others, len(others) * 2 // 3 if level == "hard" else 0)
        """Only the wrong version is there, and nothing complains."""

        self.blocker = draw.choice(list(FAULTS["build"].values()))
        by_topic = {slip["topic"]: slip for slip in draw.shuffled(list(FAULTS["slips"].values()))}
        self.slips = draw.sample(
            list(by_topic.values()), _TESTED_SLIPS[level] + _UNTESTED_SLIPS[level]
        )
        self.quiet = draw.sample(list(FAULTS["quiet"].values()), _QUIET_SLIPS[level])

        calls = Calls(draw, self._library)
        self._tests = self._tested(calls)
        extension = extensions.extension_calls(calls)
        self._examples = extension[: extensions.EXAMPLES]
        self.cases = Cases(
            self._cases(self._tests.values()),
            self._cases(self._tested(calls).values()),
            self._cases([self._examples]),
            self._cases([extension[extensions.EXAMPLES :]]),
            self._cases([*calls.topics().values(), calls.every_row(), calls.assorted()]),
        )

    def files(self) -> dict[str, str]:
        examples = {f"example {n}": [call] for n, call in enumerate(self._examples, 1)}
        is_hard = self._level == "hard"
        origin = HIDDEN[f"origin-{self._level}.txt"].strip()
        return {
            "README.md": fill(HIDDEN["README.txt"], **self.rules, origin=origin),
            "docs/next-release.md": extensions.request(self.rules),
            **self.circulars.files,
            **(invoices(self._draw.fork("invoices"), self._contract) if is_hard else {}),
            **self.sources([self.blocker, *self.slips, *self.quiet]),
            **self.data([*self.stale, *self.mistyped], self.disputed),
            "test/library.test.js": self._test_file(self._tests),
            "test/next-release.test.js": self._test_file(examples),
        }

    def sources(self, faults: Iterable[Mapping[str, str]]) -> dict[str, str]:
        paths = [path for path in HIDDEN if path.startswith("src/")] + ["build.json"]
        files = {path: fill(HIDDEN[path], **self.rules) for path in paths}
        for fault in faults:
            before, after = files[fault["file"]].split(fault["right"])
            files[fault["file"]] = before + fault["wrong"] + after
        return files

    def data(self, stale: Sequence[Cell], disputed: Cell | None = None) -> dict[str, str]:
        *early, late, last = self.tables["fuel"]
        accounts = sorted(self.tables["accounts"], key=lambda row: row["id"])
        tariff = list(self.tables["tariff"])
        tariff[-4:-1] = tariff[-3], tariff[-2], tariff[-4]
        tables = self.tables | {
            "accounts": accounts,
            "fuel": [*early, last, late],
            "tariff": tariff,
        }
        files = {f"data/{name}.csv": csv(rows) for name, rows in tables.items()}
        replacements = [(change, csv_line(change.wrong_row)) for change in stale]
        if disputed:
            replacements.append((disputed, self._both_versions(disputed)))
        for change, text in replacements:
            path = f"data/{change.table}.csv"
            files[path] = files[path].replace(f"\n{csv_line(change.row)}\n", f"\n{text}\n")
        return files

    def _both_versions(self, change: Cell) -> str:
        draw = self._draw.fork("merge")
        one, other = draw.shuffled([csv_line(change.row), csv_line(change.wrong_row)])
        conflict = f"<<<<<<< HEAD\n{one}\n=======\n{other}\n>>>>>>> type-in-circulars"
        return draw.choice((conflict, f"{one}\n{other}"))

    def _tested(self, calls: Calls) -> dict[str, list[Call]]:
        """Topics with no slip are tested or not by chance, so that a gap points at nothing."""
        broken = [slip["topic"] for slip in self.slips]
        topics = calls.topics()
        sound = self._draw.fork("tests").sample([t for t in topics if t not in broken], 2)
        tested = [*broken[: _TESTED_SLIPS[self._level]], *sound]
        return calls.plain() | {topic: some for topic, some in topics.items() if topic in tested}

    def _cases(self, groups: Iterable[Sequence[Call]]) -> list[Case]:
        calls = (call for group in groups for call in group)
        return [Case(f"{f}({_js(a)})", [f, a], self._library.outcome((f, a))) for f, a in calls]

    def _test_file(self, tests: Mapping[str, Sequence[Call]]) -> str:
        blocks = (
            f"test('{name}', () => {{\n{''.join(map(_assertion, self._cases([calls])))}}});"
            for name, calls in tests.items()
        )
        return fill(HIDDEN["test.txt"], tests="\n\n".join(blocks))


def _assertion(case: Case) -> str:
    if case.expected.startswith("throws "):
        parts = "throws", f"() => parcelrate.{case.name}", _js({"code": case.expected.split()[1]})
    else:
        parts = "deepEqual", f"parcelrate.{case.name}", _js(json.loads(case.expected))
    line = "  assert.{}({}, {});\n".format(*parts)
    return line if len(line) <= 100 else "  assert.{}(\n    {},\n    {},\n  );\n".format(*parts)


def _js(value: Any) -> str:
    text = re.sub(r'"(\w+)":', r"\1:", json.dumps(value))
    return text.replace('"', "'").replace("{", "{ ").replace("}", " }")
