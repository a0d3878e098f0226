"""Getting round the page by keyboard, and using its filter."""

from evalledger.tasks import browser, listing

from .brief import Brief
from .reading import cards, one, require, require_focus, require_status, says, views

Press, Reach, Look = browser.Press, browser.Reach, browser.Look
SKIP, HIDE_FULL = "Skip to content", "Hide full sessions"

SKIPPING = browser.Visit(1280, [Press("Tab"), Press("Enter"), Press("Tab"), Look()])
MENU = browser.Visit(
    360,
    [
        Reach("button", "Menu"),
        Press("Enter"),
        Look(),
        Press("Tab"),
        Look(),
        Press("Escape"),
        Look(),
    ],
)


def tab_order(seen: browser.Seen, brief: Brief, width: int) -> int:
    shown, stops = cards(views(seen, brief)[0], brief), seen.stops
    require(shown, "there are no cards to reach")
    first = stops[0] if stops else None
    skips = first and first.role == "link" and first.is_named(SKIP)
    require(skips, f"the first Tab stop is {first or 'nothing'}, not the link {SKIP!r}")
    for stop in stops:
        require(stop.visible, f"at {width} px {stop} cannot be seen when it has the focus")
        require(stop.outlined, f"at {width} px {stop} has no outline when it has the focus")
    due = [("button", "Menu")] if brief.layouts[width].menu else [("link", n) for n in brief.links]
    due += _controls(brief)
    due += [("button", f"Book {title}") for title, card in shown.items() if not _is_full(card)]
    ahead = iter(stops)
    for role, name in due:
        reached = any(stop.role == role and stop.is_named(name) for stop in ahead)
        require(reached, f"at {width} px Tab does not reach the {role} {name!r} in its turn")
    return len(stops)


def skip_link(seen: browser.Seen, brief: Brief) -> None:
    (view,) = views(seen, brief)
    inside = any(element.has("focused") for element in one(view.root, "main").descendants())
    require(inside, f"after the skip link, Tab lands on {view.focus or 'nothing'}, outside main")


def menu(seen: browser.Seen, brief: Brief) -> None:
    opened, entered, closed = views(seen, brief)
    require_focus(opened, "button", "Menu", "after Enter on Menu")
    for name in brief.links:
        one(one(opened.root, "navigation", "Main"), "link", name)
    require_focus(entered, "link", brief.links[0], "after Tab in the open menu")
    require_focus(closed, "button", "Menu", "after Escape in the menu")
    links = one(closed.root, "banner").find("link", brief.links[0])
    require(not links, "Escape does not close the menu")
    states = [one(view.root, "button", "Menu").states.get("expanded") for view in (opened, closed)]
    require(states == ["true", "false"], f"open and then closed, Menu's `expanded` is {states}")


def filtering(brief: Brief) -> browser.Visit:
    steps: list[browser.Step] = [Look()]
    for role, name in _uses(brief):
        steps += [Reach(role, name), Press("Enter" if role == "button" else "Space"), Look()]
    return browser.Visit(1280, steps)


def filters(seen: browser.Seen, brief: Brief) -> str:
    """Goes by the cards that the page starts with, so that a wrong card is not paid for twice."""
    start, *later = views(seen, brief)
    every = cards(start, brief)
    require(len(every) > 4, f"there are only {len(every)} cards to filter")
    chosen = {"All"} if brief.control == "button" else set()
    _filtered(start, brief, every, chosen, "at first")
    for (role, name), view in zip(_uses(brief), later, strict=True):
        chosen = {name} | (chosen & {HIDE_FULL}) if role == "button" else chosen ^ {name}
        when = f"with {listing(chosen)} chosen"
        _filtered(view, brief, every, chosen, when)
        require_focus(view, role, name, when)
    return f"the cards, the count and the controls' states are right after {len(later)} choices"


def _filtered(
    view: browser.View, brief: Brief, every: dict[str, browser.Element], chosen: set[str], when: str
) -> None:
    for role, name in _controls(brief):
        state = "pressed" if role == "button" else "checked"
        given, right = one(view.root, role, name).states.get(state), str(name in chosen).lower()
        require(given == right, f"{when}, {name!r} has `{state}` {given}, not {right}")
    facets = {session.title: getattr(session, brief.facet) for session in brief.sessions}
    wanted = chosen & set(brief.options) or set(brief.options)
    due = [
        title
        for title, card in every.items()
        if facets[title] in wanted and not (HIDE_FULL in chosen and _is_full(card))
    ]
    shown = list(cards(view, brief))
    require(shown == due, f"{when}, it shows {listing(shown)}; due, in order, are {due}")
    require_status(view, f"Showing {len(due)} of {len(every)} sessions", when)


def _controls(brief: Brief) -> list[tuple[str, str]]:
    names = ["All", *brief.options] if brief.control == "button" else brief.options
    controls = [(brief.control, name) for name in names]
    return [*controls, ("checkbox", HIDE_FULL)] if brief.hard else controls


def _uses(brief: Brief) -> list[tuple[str, str]]:
    """The second choice has a full session, for the checkbox to hide."""
    full = next(getattr(session, brief.facet) for session in brief.listed if not session.left)
    other = next(option for option in brief.options if option != full)
    names = [other, full, *(["All"] if brief.control == "button" else [other, full])]
    uses = [(brief.control, name) for name in names]
    return [*uses[:2], ("checkbox", HIDE_FULL), *uses[2:]] if brief.hard else uses


def _is_full(card: browser.Element) -> bool:
    return says(card.text, "Full")
