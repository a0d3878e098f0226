"""Writes out the files that a seed adds to files/, and their history."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import indent

from evalledger.tasks import Commit, Level, fill, git_history, texts

from .bugs import HIDDEN, Slip
from .cases import Cases, render_call
from .package import Package, Rules
from .patterns import as_code

_STATIC = texts(Path(__file__).with_name("files"))
_FIRST_COMMIT, _FORTNIGHT = 1_699_265_520, 14 * 86_400
_COMMITS = {
    "Read timesheets and print payslips": ("shiftpay/", ".gitignore"),
    "Write down the rules of the site agreement": ("README.md",),
    "Add tests, and the report from payroll": ("tests/", "reports/", "ISSUE.md"),
}


def files(level: Level, rules: Rules, shown: Slip, cases: Cases) -> dict[str, str]:
    written = {
        "README.md": _readme(rules, cases),
        "ISSUE.md": _issue(level, shown, cases),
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


def history(written: Mapping[str, str]) -> str:
    """Each file is committed once, as it stands, so no object holds a version without the bug."""
    everything = {**_STATIC, **written}
    commits = []
    for number, (message, places) in enumerate(_COMMITS.items()):
        added = {path: text for path, text in everything.items() if path.startswith(places)}
        commits.append(Commit(message, added, _FIRST_COMMIT + number * _FORTNIGHT))
    return git_history(commits)


def _readme(rules: Rules, cases: Cases) -> str:
    return fill(
        HIDDEN["templates/README.md"],
        **rules,
        example_timesheet=_block(cases.example),
        example_payslip=_block(cases.true.value(render_call(cases.example))),
    )


def _issue(level: Level, shown: Slip, cases: Cases) -> str:
    call = render_call(cases.report)
    expected = cases.true.value(call)
    return fill(
        HIDDEN[f"templates/issue-{level}.md"],
        complaint=shown.complaint,
        timesheet=_block(cases.report),
        printed=_block(cases.buggy.value(call)),
        expected=_block(expected),
        printed_total=_block(cases.buggy.value(call).splitlines()[-1]),
        expected_total=_block(expected.splitlines()[-1]),
    )


def _test_module(module: str, calls: Mapping[str, str], true: Package) -> str:
    tests = "\n\n".join(_test(name, call, true) for name, call in calls.items())
    return fill(
        HIDDEN["templates/unit_tests.txt"],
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
