"""Finds the page's parts in what the browser saw. Whatever is amiss is raised as `Unmet`."""

import re
from collections.abc import Sequence

from evalledger.tasks import browser, excerpt

from .brief import Brief

Element = browser.Element
SLACK = 2
"""Pixels, for rounding."""


class Unmet(Exception):
    pass


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Unmet(otherwise)


def views(seen: browser.Seen, brief: Brief) -> Sequence[browser.View]:
    """Of a visit that went to its end, on the page of this event."""
    require(seen.fault is None, str(seen.fault))
    first = seen.views[0].root
    require(headings(first, 1, brief.event), f"there is no level-1 heading {brief.event!r}")
    return seen.views


def one(within: Element, role: str, name: str | None = None) -> Element:
    found = within.find(role, name)
    what = role if name is None else f"{role} named {name!r}"
    require(len(found) == 1, f"one {what} is due, and there are {len(found)}")
    boxless = role in ("banner", "navigation", "main")  # Their parts may be laid out without them.
    require(found[0].visible or boxless, f"the {what} cannot be seen")
    return found[0]


def headings(within: Element, level: int, name: str | None = None) -> list[Element]:
    found = within.find("heading", name)
    return [h for h in found if h.states.get("level") == str(level) and h.visible]


def cards(view: browser.View, brief: Brief) -> dict[str, Element]:
    """By their sessions' titles, in reading order."""
    titles = {browser.words(session.title): session.title for session in brief.sessions}
    found = {}
    for card in view.root.find("article"):
        names = [heading.name for heading in headings(card, 3)]
        require(names, "a card has no visible level-3 heading")
        title = titles.get(browser.words(names[0]), "")
        require(title, f"the card {excerpt(names[0], 60)} is of no session")
        require(title not in found, f"there are two cards for {title!r}")
        found[title] = card
    return found


def says(text: str, phrase: str) -> bool:
    """Case and punctuation do not count, nor does where markup splits a word."""
    letters = " ?".join(browser.words(phrase).replace(" ", ""))
    return re.search(rf"\b{letters}\b", browser.words(text)) is not None


def require_text(element: Element, phrase: str, what: str) -> None:
    text = element.text
    require(says(text, phrase), f"{what} lacks {phrase!r}; it shows {excerpt(text)}")


def require_status(view: browser.View, phrase: str, when: str) -> None:
    told = [status.text for status in view.root.find("status")]
    said = excerpt(" | ".join(filter(None, told)))
    require(any(says(t, phrase) for t in told), f"{when}, a status must say {phrase!r}, not {said}")


def require_focus(view: browser.View, role: str, name: str, when: str) -> None:
    focus = view.focus
    holds = focus and focus.role == role and focus.is_named(name)
    require(holds, f"{when}, the focus is on {focus or 'nothing'}, not the {role} {name!r}")


def require_fit(element: Element, left: float, right: float, what: str) -> None:
    for part in (element, *element.descendants()):
        if part.visible and part.role in ("StaticText", "image", "button", "textbox", "dialog"):
            fits = left - SLACK <= part.box.left and part.box.right <= right + SLACK
            require(fits, f"{part} spills out of {what}")


def places(count: int) -> str:
    return f"{count} place{'' if count == 1 else 's'}"
