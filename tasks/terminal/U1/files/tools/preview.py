"""Opens site/index.html in Chromium, takes some steps, and prints what is there.

usage: python3 tools/preview.py WIDTH [STEP ...]

  Tab, Shift+Tab, Enter, Space, Escape, ArrowDown ...   press that key
  reach=ROLE:NAME   press Tab until that element has the focus
  fill=TEXT         replace the text of the field that has the focus
  tour              press Tab through the page, and list the stops
  look              print the accessibility tree; also done at the end, unless after a tour
  look=ROLE         print only the elements of that role, what is in them, and the focus
  shot=FILE         save a PNG of the whole page

A rectangle is [left top width height], in pixels from the page's corner.
"""

import base64
import sys
from pathlib import Path

from browser_driver import KEYS, Browser

STATES = ("level", "focused", "expanded", "pressed", "checked", "invalid", "modal", "disabled")
FIELDS = ("textbox", "searchbox", "spinbutton")


def step(word):
    kind, _, rest = word.partition("=")
    if word.removeprefix("Shift+") in KEYS:
        return ["press", word]
    if kind == "reach" and ":" in rest:
        return [kind, *rest.split(":", 1)]
    steps = {"fill": [kind, rest], "tour": [kind], "look": [kind], "shot": ["look", True]}
    return steps.get(kind) or sys.exit(f"{word} is not a step. Try --help.")


def colour(parts):
    return "#" + "".join(f"{round(part):02x}" for part in parts)


def line(element):
    role, states = element["role"], element["states"]
    parts = ["text" if role == "StaticText" else role]
    parts += [repr(element["name"])] if element["name"] else []
    parts += [f"{key}={element[key]!r}" for key in ("value", "description") if element[key]]
    parts += [f"{key}={states[key]}" for key in STATES if key in states]
    parts += [f"outlined={element['outlined']}".lower()] if "outlined" in element else []
    if role == "RootWebArea":
        return " ".join(parts)
    if not element.get("visible"):
        return " ".join([*parts, "(not visible)"])
    parts.append("[" + " ".join(str(round(side)) for side in element["box"]) + "]")
    if role == "StaticText":
        parts.append(f"{colour(element['colour'])} on {colour(element['background'])}")
    return " ".join(parts).replace(" invalid=false", "")


def without_insides_of_fields(elements):
    """The browser draws a field's text itself, so it has no rectangle. It is the field's value."""
    field = None
    for element in elements:
        if field is None or element["depth"] <= field:
            field = element["depth"] if element["role"] in FIELDS else None
            yield element


def show(view, role):
    print(f"--- the page is {view['width']:g} px wide, in the language {view['language']!r}")
    within = None
    for element in without_insides_of_fields(view["elements"]):
        depth = element["depth"]
        if within is None or depth <= within:
            within = depth if element["role"] == role else None
        if not role or within is not None or (depth and "focused" in element["states"]):
            print(" " * depth + line(element))


def main(width, *asked):
    if not asked or not asked[-1].startswith(("look", "shot", "tour")):
        asked = (*asked, "look")
    steps = [step(word) for word in asked]
    browser = Browser(Path(__file__).resolve().parents[1] / "site")
    seen = browser.visit("index.html", int(width), steps)
    browser.close()
    looks = [word.partition("=") for word in asked if word.startswith(("look", "shot"))]
    for (kind, _, rest), view in zip(looks, seen["views"]):
        if kind == "shot":
            Path(rest or "/tmp/page.png").write_bytes(base64.b64decode(view["screenshot"]))
        else:
            show(view, rest)
    for number, stop in enumerate(seen["stops"], 1):
        print(f"Tab {number}: {line(stop)}")
    for address in seen["missing"]:
        print(f"not found: {address}")
    for error in seen["errors"]:
        print(f"script error: {error}")
    if seen["fault"]:
        sys.exit(f"stopped: {seen['fault']}")


if len(sys.argv) > 1 and sys.argv[1].isdigit():
    main(*sys.argv[1:])
else:
    print(__doc__)
