"""Writes a page as a file. Whatever text it holds stays text."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evalledger.api.inert import inert, one_line
from evalledger.api.reports.page import Cell, Heading, Mark, Note, Page, Table
from evalledger.ledger.errors import BadInput

# An underscore inside a word means nothing, and a mention, an issue or a link would be followed.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#$!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]")
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")


def as_markdown(page: Page) -> str:
    return "\n\n".join([f"# {_escaped(page.title)}", *_paragraphs(page)]) + "\n"


def _paragraphs(page: Page) -> Iterator[str]:
    def row(cells: Sequence[Cell]) -> str:
        return f"| {' | '.join(map(_escaped, cells))} |"

    for block in page.blocks:
        match block:
            case Heading():
                yield f"## {_escaped(block.text)}"
            case Note():
                yield _escaped(block.text)
            case Mark():
                yield f"**{_escaped(block.text)}**"
            case Table(header, rows):
                yield "\n".join([row(header), "|" + "---|" * len(header), *map(row, rows)])


def _escaped(cell: Cell) -> str:
    if isinstance(cell, Mark):
        return _escaped(cell.text) if cell.good else f"**{_escaped(cell.text)}**"
    return _MARKUP.sub(r"\\\g<0>", one_line(cell).strip())


def as_csv(page: Page) -> str:
    def cell(value: object) -> object:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, str):  # A spreadsheet would run it as a formula.
            return "'" * bool(_FORMULA.match(value)) + inert(value)
        return round(value, 6) if isinstance(value, float) else value

    writer = csv.writer(text := io.StringIO())
    writer.writerows(record.keys() for record in page.records[:1])
    writer.writerows(map(cell, record.values()) for record in page.records)
    return text.getvalue()


def as_junit(page: Page) -> str:
    """What is undecided is an error, since a skip reads as a pass."""
    results = [case.passed for case in page.cases]
    counts = {
        "tests": len(results),
        "failures": results.count(False),
        "errors": results.count(None),
    }
    totals = {name: str(count) for name, count in counts.items()}
    suites = Element("testsuites", totals)
    suite = SubElement(suites, "testsuite", totals, name=inert(page.title), skipped="0")
    for group, name, passed, message, seconds in page.cases:
        case = SubElement(
            suite, "testcase", classname=inert(group), name=inert(name), time=str(seconds)
        )
        if not passed:
            problem = SubElement(
                case, "error" if passed is None else "failure", message=inert(message)
            )
            problem.text = inert(message)
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'


def as_html(page: Page) -> str:
    from evalledger.api.reports.html import render  # Jinja is slow to import.

    return render(page)


FORMATS: dict[str, Callable[[Page], str]] = {
    "html": as_html,
    "markdown": as_markdown,
    "csv": as_csv,
    "junit": as_junit,
}


def write(path: Path, text: str) -> None:
    try:
        path.write_bytes(text.encode())
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}.") from None
