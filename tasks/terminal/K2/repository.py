"""Writes out the files that a seed adds to files/."""

import re
from collections.abc import Mapping
from textwrap import indent

from evalledger.tasks import Level

from .bugs import HIDDEN, Bug
from .cases import Cases, render_call
from .package import Package, Rules
from .patterns import as_code

HISTORY = (HIDDEN / "history.sh").read_text("utf-8")
_TEMPLATES = {path.name: path.read_text("utf-8") for path in (HIDDEN / "templates").glob("*.*")}


def files(level: Level, rules: Rules, bug: Bug, cases: Cases) -> dict[str, str]:
    written = {
        "README.md": _readme(rules, cases),
        "ISSUE.md": _issue(level, bug, cases),
        "reports/timesheet.txt": cases.report,
    }
    for module, source in cases.buggy.sources.items():
        written[f"shiftpay/{module}.py"] = source
    for module, calls in cases.tests.items():
        written[f"tests/test_{module}.py"] = _test_module(module, calls, cases.true)
    for name, sheet in cases.sheets.items():
        written[f"tests/sheets/{name}.txt"] = sheet
        written[f"tests/sheets/{name}.payslip"] = cases.true.value(render_call(sheet))
    return written


def _readme(rules: Rules, cases: Cases) -> str:
    return _fill(
        "README.md",
        **rules,
        example_timesheet=_block(cases.example),
        example_payslip=_block(cases.true.value(render_call(cases.example))),
    )


def _issue(level: Level, bug: Bug, cases: Cases) -> str:
    call = render_call(cases.report)
    expected = cases.true.value(call)
    return _fill(
        f"issue-{level}.md",
        complaint=bug.slips[0].complaint,
        timesheet=_block(cases.report),
        printed=_block(cases.buggy.value(call)),
        expected=_block(expected),
        expected_total=_block(expected.splitlines()[-1]),
    )


def _test_module(module: str, calls: Mapping[str, str], true: Package) -> str:
    tests = "\n\n".join(_test(name, call, true) for name, call in calls.items())
    return _fill(
        "unit_tests.txt",
        imports="\nfrom datetime import date" if "date(" in tests else "",
        module=module,
        Module=module.title(),
        tests=indent(tests, "    "),
    )


def _test(name: str, call: str, true: Package) -> str:
    try:
        body = f"result = {call}\nself.assertEqual(result, {as_code(true.value(call))})"
    except ValueError:
        body = f"with self.assertRaises(ValueError):\n    {call}"
    return f"def test_{name}(self):\n{indent(body, '    ')}"


def _block(text: str) -> str:
    return indent(text.rstrip("\n"), "    ")


def _fill(template: str, **values: object) -> str:
    return re.sub(r"\{\{(\w+)\}\}", lambda name: str(values[name[1]]), _TEMPLATES[template])
