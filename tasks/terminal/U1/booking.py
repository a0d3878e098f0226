"""Booking a session on a phone: wrongly, then rightly, and at `hard` down to its last place."""

from evalledger.tasks import browser, excerpt

from .brief import Brief, Session
from .keyboard import HIDE_FULL
from .reading import (
    cards,
    one,
    places,
    require,
    require_fit,
    require_focus,
    require_status,
    require_text,
    says,
    views,
)

Press, Reach, Fill, Look = browser.Press, browser.Reach, browser.Fill, browser.Look
WIDTH = 360
_NAME, _EMAIL = "A. Visitor", "visitor@home.example"


def visit(brief: Brief) -> browser.Visit:
    name, email, count = (Reach(*field) for field in _fields(brief))
    enter, confirm = Press("Enter"), Reach("button", brief.labels["confirm"])
    steps: list[browser.Step] = [Look(), Reach("button", _button(brief.roomy)), enter, Look()]
    steps += [browser.Tour(), name, Fill("  "), email, Fill("x"), count, Fill("0")]
    steps += [confirm, enter, Look(screenshot=True), Press("Escape"), Look(), enter, Look()]
    steps += [name, Fill(_NAME), email, Fill("visitor@"), count, Fill(str(brief.most + 1))]
    steps += [enter, Look(), email, Fill(_EMAIL), count, Fill("2.5"), enter, Look()]
    steps += [count, Fill(str(brief.most)), enter, Look()]
    if brief.hard:
        left = brief.scarce.left
        steps += [Reach("checkbox", HIDE_FULL), Press("Space"), Look()]
        steps += [Reach("button", _button(brief.scarce)), enter, name, Fill(_NAME), email]
        steps += [Fill(_EMAIL), count, Fill(str(left + 1)), enter, Look()]
        steps += [count, Fill(str(left)), enter, Look()]
    return browser.Visit(WIDTH, steps)


def books(seen: browser.Seen, brief: Brief) -> str:
    _, opened, wrong, escaped, again, partly, fraction, booked, *rest = views(seen, brief)
    session, first = brief.roomy, _fields(brief)[0]
    dialog = one(opened.root, "dialog", _button(session))
    require(dialog.has("modal"), "the dialog is not modal")
    require_focus(opened, *first, "when the dialog opens")
    inside = {element.node for element in (dialog, *dialog.descendants())}
    for stop in seen.stops:
        require(stop.node in inside, f"from the open dialog, Tab reaches {stop}")
    _errors(wrong, brief, session, [0, 1, 2], "with every field wrong")
    _closed(escaped, "button", _button(session), "after Escape")
    _fresh(again, brief)
    _errors(partly, brief, session, [1, 2], f"with 'visitor@' and {brief.most + 1} places")
    _errors(fraction, brief, session, [2], "with 2.5 places")

    when = f"after booking {brief.most} places"
    _closed(booked, "button", _button(session), when)
    require_status(booked, f"Booked {places(brief.most)} for {session.title}", when)
    shown, left = cards(booked, brief), f"{places(session.left - brief.most)} left"
    require(session.title in shown, f"{when}, the card {session.title!r} is gone")
    require_text(shown[session.title], left, f"{when}, the card")
    if rest:
        _sells_out(brief, len(shown), *rest)
    last = ", down to a session's last place" if rest else ""
    return f"the dialog, its errors, the focus and the places left are right{last}"


def _sells_out(
    brief: Brief, total: int, before: browser.View, over: browser.View, after: browser.View
) -> None:
    session = brief.scarce
    _errors(over, brief, session, [2], f"with one more than the {session.left} places left")
    when = "after the last places are booked with full sessions hidden"
    due = [title for title in cards(before, brief) if title != session.title]
    require(list(cards(after, brief)) == due, f"{when}, {session.title!r} alone must go")
    require_status(after, f"Showing {len(due)} of {total} sessions", when)
    require_status(after, f"Booked {places(session.left)} for {session.title}", when)
    _closed(after, "heading", brief.labels["programme"], when)


def _errors(
    view: browser.View, brief: Brief, session: Session, wrong: list[int], when: str
) -> None:
    require(view.root.find("dialog"), f"{when}, the dialog closes")
    dialog, fields = one(view.root, "dialog", _button(session)), _fields(brief)
    require_fit(dialog, 0, WIDTH, f"the window at {WIDTH} px")
    for n, error in enumerate(_messages(min(brief.most, session.left))):
        field = one(dialog, *fields[n])
        found = [field.has("invalid"), says(field.description, error), says(dialog.text, error)]
        told = f"invalid={field.has('invalid')} and the description {excerpt(field.description)}"
        due = f"it must be invalid, and show and be described by {error!r}"
        due = due if n in wrong else "it is right, and must have no mark or error"
        require(found == [n in wrong] * 3, f"{when}, {field} has {told}; {due}")
    require_focus(view, *fields[wrong[0]], when)


def _fresh(view: browser.View, brief: Brief) -> None:
    dialog, when = one(view.root, "dialog", _button(brief.roomy)), "when the dialog opens again"
    fields = [one(dialog, *field) for field in _fields(brief)]
    require(fields[1].value != "x", f"{when}, it holds the earlier entries")
    texts = [dialog.text, *(field.description for field in fields)]
    kept = [error for error in _messages(brief.most) if any(says(t, error) for t in texts)]
    require(not kept, f"{when}, it still has the errors {kept}")


def _closed(view: browser.View, role: str, name: str, when: str) -> None:
    require(not view.root.find("dialog"), f"{when}, the dialog is still open")
    require_focus(view, role, name, when)


def _fields(brief: Brief) -> list[tuple[str, str]]:
    roles = {"name": "textbox", "email": "textbox", "places": "spinbutton"}
    return [(role, brief.labels[field]) for field, role in roles.items()]


def _messages(limit: int) -> list[str]:
    count = f"Enter a whole number of places, {limit} at most"
    return ["Enter your name", "Enter an email address", count]


def _button(session: Session) -> str:
    return f"Book {session.title}"
