"""The books of a tool library. README.md has the rules."""

from . import desk, journal, report


def run(text):
    """The notices that a journal gives, and then the report."""
    books = desk.Desk()
    for entry in journal.parse(text):
        books.enter(entry)
    return "\n".join([*books.notices, "", *report.lines(books), ""])
