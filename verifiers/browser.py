"""Tries a page in Chromium, in a sandbox. Only keys and widths go in; the checks stay out here."""

import base64
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from evalledger.ledger.format.workspace import Node, Workspace
from evalledger.verifiers import browser_driver
from evalledger.verifiers.browser_driver import words as words
from evalledger.verifiers.checks import excerpt
from evalledger.verifiers.work import Work

DRIVER = Path(browser_driver.__file__).read_bytes()
"""The driver's source, for a task that lets its agent try pages in the same way."""
# Processor time stops an endless loop, without failing a sound page on a busy machine.
PROCESSOR_SECONDS, _SECONDS = 20, 300


class Press(NamedTuple):
    key: str
    """Tab, Enter, Space, Escape, Home, End or an arrow such as ArrowUp; also after `Shift+`."""


class Fill(NamedTuple):
    text: str
    """Replaces what is in the field that has the focus."""


class Reach(NamedTuple):
    """Presses Tab until this element has the focus."""

    role: str
    name: str


class Tour(NamedTuple):
    """Presses Tab until the focus leaves the page or comes round again, and notes each stop."""


class Look(NamedTuple):
    """Takes a view of the page."""

    screenshot: bool = False


Step = Press | Fill | Reach | Tour | Look


class Visit(NamedTuple):
    """A fresh load of the page. Its clock moves a few seconds on loading, and one for each key."""

    width: int
    steps: Sequence[Step]


class Box(NamedTuple):
    """In CSS pixels, from the page's top left corner."""

    left: float = 0
    top: float = 0
    width: float = 0
    height: float = 0

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height


@dataclass(frozen=True, eq=False)
class Element:
    """A node of the computed accessibility tree. Text has the role `StaticText`."""

    role: str
    name: str
    description: str
    value: str
    states: Mapping[str, str]
    """As Chromium names them: `{"expanded": "true", "level": "2"}`."""
    node: int
    """The same for one element throughout a visit."""
    box: Box = field(default_factory=Box)
    visible: bool = False
    colour: Sequence[float] = (0, 0, 0)
    background: Sequence[float] = (255, 255, 255)
    """From the background colours of it and its ancestors. Images are not looked at."""
    outlined: bool = False
    """For a stop of a tour: it had an outline while it had the focus."""
    children: list["Element"] = field(default_factory=list, repr=False)

    def __str__(self) -> str:
        return f"the {self.role} {excerpt(self.name, 60)}"

    def descendants(self) -> Iterator["Element"]:
        """In reading order."""
        stack = self.children[::-1]
        while stack:
            yield (element := stack.pop())
            stack += element.children[::-1]

    def find(self, role: str, name: str | None = None) -> list["Element"]:
        found = (element for element in self.descendants() if element.role == role)
        return [element for element in found if name is None or element.is_named(name)]

    def is_named(self, name: str) -> bool:
        """Case, punctuation and icons do not count."""
        return words(self.name) == words(name)

    def has(self, state: str) -> bool:
        return self.states.get(state) == "true"

    @property
    def text(self) -> str:
        """What can be both seen and heard in it."""
        return " ".join(text.name.strip() for text in self.find("StaticText") if text.visible)

    @property
    def contrast(self) -> float:
        """WCAG's ratio, from 1 to 21."""
        darker, lighter = sorted(map(_luminance, (self.colour, self.background)))
        return (lighter + 0.05) / (darker + 0.05)


class View(NamedTuple):
    root: Element
    """Its name is the page's title."""
    width: float
    """More than the visit's, if the page scrolls sideways."""
    language: str
    screenshot: bytes
    """If asked for: a PNG of the whole page, or of the window while a modal dialog is open."""

    @property
    def focus(self) -> Element | None:
        return next((e for e in self.root.descendants() if e.has("focused")), None)


class Seen(NamedTuple):
    fault: str | None
    """Why the visit ended early. It is the page's doing, and the rest is then incomplete."""
    views: Sequence[View] = ()
    """One for each `Look`."""
    stops: Sequence[Element] = ()
    """Of the last `Tour`."""
    missing: Sequence[str] = ()
    """The first addresses that the page asked for in vain."""
    errors: Sequence[str] = ()
    """The first uncaught errors of its scripts."""


async def browse(
    work: Work, visits: Sequence[Visit], folder: str = "", page: str = "index.html"
) -> list[Seen]:
    """Serves the folder's regular files as a site, and makes all the visits in one browser.

    Raises if the browser does not start, so that the episode is not measured.
    """
    prefix = f"{folder}/" if folder else ""
    if work.after.read(prefix + page) is None:
        return [Seen(f"there is no file {prefix}{page}")] * len(visits)
    files = {
        path.removeprefix(prefix): Node("file", node.data)
        for path, node in work.after.items()
        if path.startswith(prefix) and node.kind == "file"
    }
    plan = [(v.width, [(type(s).__name__.lower(), *s) for s in v.steps]) for v in visits]
    done = await work.run(
        f"ulimit -t {PROCESSOR_SECONDS}; exec python3 -I /hidden/driver.py",
        stdin=json.dumps([page, plan]),
        workspace=Workspace(files),
        hidden={"driver.py": DRIVER},
        timeout=_SECONDS,
    )
    if not done.stdout.startswith(b"started\n"):
        raise RuntimeError(f"Chromium did not start: {excerpt(done.stderr[-400:], 400)}")
    # A flood is cut in the middle, so none of it can be read.
    lines = [] if done.exit is None else done.stdout.split(b"\n")[1:-1]
    stopped = Seen("the page took too much time or memory to be read")
    return [_seen(json.loads(line)) for line in lines] + [stopped] * (len(visits) - len(lines))


def _seen(report: dict[str, Any]) -> Seen:
    views, stops = list(map(_view, report["views"])), list(map(_element, report["stops"]))
    return Seen(report["fault"], views, stops, report["missing"], report["errors"])


def _view(report: dict[str, Any]) -> View:
    ancestors: list[Element] = []
    for fields in report["elements"]:
        del ancestors[fields.pop("depth") or len(ancestors) :]
        element = _element(fields)
        if ancestors:
            ancestors[-1].children.append(element)
        ancestors.append(element)
    screenshot = base64.b64decode(report.get("screenshot", ""))
    return View(ancestors[0], report["width"], report["language"], screenshot)


def _element(fields: dict[str, Any]) -> Element:
    return Element(**{**fields, "box": Box(*fields.get("box", ()))})


def _luminance(colour: Sequence[float]) -> float:
    red, green, blue = (
        part / 255 / 12.92 if part <= 10.3 else ((part / 255 + 0.055) / 1.055) ** 2.4
        for part in colour
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
