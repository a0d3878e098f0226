"""Drives Chromium over its DevTools pipe, and reports what it finds. It judges nothing.

It runs in the sandbox, on Python 3.9 and its standard library. Nothing is measured by code that a
page's scripts can reach: only by the browser's own trees, and in an isolated world.
"""

from __future__ import annotations

import base64
import json
import mimetypes
import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

Json = dict[str, Any]

HEIGHT = 800
MAX_TABS, MAX_NODES, MAX_TEXT, MAX_SCREENSHOT_HEIGHT = 100, 10_000, 500, 6000
KEYS = {"Tab": 9, "Enter": 13, "Escape": 27, "Space": 32, "End": 35, "Home": 36}
KEYS |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
_CHROMIUM = """exec chromium --headless --remote-debugging-pipe --user-data-dir="$TMPDIR" \
--no-sandbox --no-zygote --disable-gpu --in-process-gpu --no-first-run --no-startup-window \
--hide-scrollbars --disable-smooth-scrolling --disable-extensions --disable-component-update \
--disable-background-networking --disable-site-isolation-trials --log-level=3 \
--enable-features=NetworkServiceInProcess2 \
--disable-features=BackForwardCache,PaintHolding,SpareRendererForSitePerProcess,WebUIOmniboxPopup,\
WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI \
3<&0 4>&1 </dev/null >/dev/null"""
_ADVANCE_MS, _LOAN_MS, _SILENCE_SECONDS = 500, 10, 0.2
_FIRST_FRAME_MS = 2000
"""Chromium may put off a page's first frame for about this long, by the page's clock."""
_STYLES = ["opacity", "overflow-x", "color", "background-color"]
_FINISH_ANIMATIONS = """
for (const animation of Document.prototype.getAnimations.call(document))
  try { animation.finish() } catch {}"""
_FOCUSED = """{
let element = Reflect.get(Document.prototype, "activeElement", document);
while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
element?.matches("body, html") ? null : element }"""
_APPEARANCE = """function () {
const box = Element.prototype.getBoundingClientRect.call(this), style = getComputedStyle(this);
return {box: [box.x + scrollX, box.y + scrollY, box.width, box.height],
  visible: box.width > 1 && box.height > 1 && box.right + scrollX > 0 && box.bottom + scrollY > 0
    && Element.prototype.checkVisibility.call(this, {checkOpacity: true}),
  outlined: style.outlineStyle != "none" && parseFloat(style.outlineWidth) > 0
    && style.outlineColor != "rgba(0, 0, 0, 0)"} }"""
# A canvas reads every notation that CSS has for a colour.
_RGBA = """colours => colours.map(colour => {
const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
canvas.fillStyle = colour; canvas.fillRect(0, 0, 1, 1);
return [...canvas.getImageData(0, 0, 1, 1).data] })"""


class Fault(Exception):
    """Ends a visit."""


def words(text: str) -> str:
    """Names are the same if their words are: case, punctuation and icons do not count."""
    return " ".join(re.findall(r"\w+", text.casefold()))


class Browser:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._scratch = tempfile.mkdtemp()
        self._process = subprocess.Popen(
            _CHROMIUM,
            shell=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "TMPDIR": self._scratch},
        )
        self._messages = self._read()
        self._sent = self._visits = self._world = self._width = self._borrowed = 0
        self._tab = self._session = self._origin = self._dead = ""
        self._loading = self._advancing = False
        self._colours: dict[str, list[int]] = {}
        self._seen = _nothing_seen()
        self._tab = self._call("Target.createTarget", url="about:blank")["targetId"]
        attached = self._call("Target.attachToTarget", targetId=self._tab, flatten=True)
        self._session = attached["sessionId"]
        for domain in ("Page", "Runtime", "Inspector", "Accessibility", "Fetch"):
            self._call(f"{domain}.enable")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)
        # A browser that cannot read a blank page has not started. What fails later is the page.
        self._enter()
        self.look()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)

    def visit(self, page: str, width: int, steps: list[list[Any]]) -> Json:
        """Loads the page afresh. Each step is the name of a method below, then its arguments."""
        self._seen = _nothing_seen()
        try:
            self._load(page, width)
            for name, *arguments in steps:
                if self._seen["fault"] is None:
                    getattr(self, name)(*arguments)
        except Fault as fault:
            self._blame(str(fault))
        except (LookupError, TypeError, ValueError) as error:
            self._blame(f"the page could not be read ({error!r:.100})")
        return self._seen

    def press(self, key: str) -> None:
        self._key(key)
        self._settle()

    def fill(self, text: str) -> None:
        self._call("Input.dispatchKeyEvent", type="rawKeyDown", commands=["selectAll", "delete"])
        self._call("Input.insertText", text=text)
        self._settle()

    def reach(self, role: str, name: str) -> None:
        for _ in range(MAX_TABS):
            focus = self._focus()
            if focus and (focus["role"], words(focus["name"])) == (role, words(name)):
                return self._settle()
            self._key("Tab")
        raise Fault(f"Tab never reaches a {role} named {name!r}")

    def tour(self) -> None:
        stops = self._seen["stops"] = []
        for _ in range(MAX_TABS):
            self._key("Tab")
            focus = self._focus()
            if focus is None or focus["node"] in [stop["node"] for stop in stops]:
                return
            stops.append(focus)

    def look(self, screenshot: bool = False) -> None:
        nodes = self._call("Accessibility.getFullAXTree")["nodes"]
        snapshot = self._call("DOMSnapshot.captureSnapshot", computedStyles=_STYLES)
        document = snapshot["documents"][0]
        if max(len(nodes), len(document["nodes"]["parentIndex"])) > MAX_NODES:
            raise Fault(f"the page has over {MAX_NODES:,} nodes")
        drawn = self._drawn(document, snapshot["strings"])
        elements = [
            {**_element(node), **drawn.get(node.get("backendDOMNodeId", 0), {}), "depth": depth}
            for node, depth in _in_order(nodes)
        ]
        width, height = document["contentWidth"], document["contentHeight"]
        language = self._evaluate("document.documentElement?.lang").get("value") or ""
        view = {"elements": elements, "width": width, "language": str(language)[:MAX_TEXT]}
        if screenshot:
            size = {"width": self._width, "height": min(height, MAX_SCREENSHOT_HEIGHT)}
            whole = {"clip": {"x": 0, "y": 0, "scale": 1, **size}, "captureBeyondViewport": True}
            modal = any(element["states"].get("modal") == "true" for element in elements)
            shot = self._call_for_frame("Page.captureScreenshot", **({} if modal else whole))
            view["screenshot"] = shot["data"]
        self._seen["views"].append(view)

    def _load(self, page: str, width: int) -> None:
        if self._dead:
            raise Fault(self._dead)
        # No server listens there: `_serve` answers. A new origin starts with empty storage.
        self._visits += 1
        self._origin, self._width = f"https://site.invalid:{8000 + self._visits}", width
        self._call("Storage.clearCookies")
        size = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **size)
        self._call("Page.navigate", url=f"{self._origin}/{quote(page)}")
        while self._loading and self._seen["fault"] is None:
            self._advance()
        self._advance(_FIRST_FRAME_MS)
        self._enter()

    def _enter(self) -> None:
        world = self._call("Page.createIsolatedWorld", frameId=self._tab)
        self._world = world["executionContextId"]
        self._settle()

    def _key(self, key: str) -> None:
        name = key.removeprefix("Shift+")
        event = {"key": " " if name == "Space" else name, "code": name}
        held = {"windowsVirtualKeyCode": KEYS[name], "modifiers": 0 if name == key else 8}
        text = {"Enter": "\r", "Space": " "}.get(name, "")
        self._call("Input.dispatchKeyEvent", type="keyDown", text=text, **event, **held)
        self._call("Input.dispatchKeyEvent", type="keyUp", **event, **held)

    def _settle(self) -> None:
        """The page's clock moves only here, so a busy machine sees what an idle one does."""
        for _ in range(2):
            frame = {"expression": "new Promise(requestAnimationFrame)", "awaitPromise": True}
            self._call_for_frame("Runtime.evaluate", contextId=self._world, **frame)
            self._evaluate(_FINISH_ANIMATIONS)
            self._advance()

    def _advance(self, ms: int = _ADVANCE_MS) -> None:
        self._start_clock(max(ms - self._borrowed, _LOAN_MS))
        self._borrowed = 0
        self._await_clock()

    def _start_clock(self, ms: int) -> None:
        self._advancing = True
        policy = {"policy": "pauseIfNetworkFetchesPending", "budget": ms}
        self._send(
            "Emulation.setVirtualTimePolicy", maxVirtualTimeTaskStarvationCount=100, **policy
        )

    def _await_clock(self) -> None:
        while self._advancing and self._seen["fault"] is None:
            self._receive()

    def _focus(self) -> Json | None:
        handle = self._evaluate(_FINISH_ANIMATIONS + _FOCUSED).get("objectId")
        if handle is None:
            return None
        tree = self._call("Accessibility.getPartialAXTree", objectId=handle, fetchRelatives=False)
        call = {"objectId": handle, "functionDeclaration": _APPEARANCE, "returnByValue": True}
        appearance = self._call("Runtime.callFunctionOn", **call)["result"].get("value", {})
        return {**_element(tree["nodes"][0]), **appearance}

    def _drawn(self, document: Json, strings: list[str]) -> dict[int, Json]:
        """Where each node is drawn, whether it can be seen, and in what colours."""
        layout, nodes = document["layout"], document["nodes"]
        styles = [[strings[n] for n in row] for row in layout["styles"]]
        if new := sorted({colour for row in styles for colour in row[2:]} - self._colours.keys()):
            read = self._evaluate(f"({_RGBA})({json.dumps(new)})", returnByValue=True)["value"]
            self._colours.update({colour: read[n] for n, colour in enumerate(new)})
        places = {node: place for place, node in enumerate(layout["nodeIndex"]) if styles[place]}
        inherited = {-1: (True, [255.0, 255.0, 255.0])}
        drawn = {}
        for node, parent in enumerate(nodes["parentIndex"]):
            shown, paper = inherited[node] = inherited[parent]
            if node not in places:
                continue
            x, y, width, height = box = layout["bounds"][places[node]]
            opacity, overflow, colour, background = styles[places[node]]
            sizeable = width > 1 and height > 1
            if nodes["nodeType"][node] == 1:  # Text repeats its element's styles.
                shown = shown and opacity != "0" and (sizeable or overflow == "visible")
                paper = _over(self._colours[background], paper)
                inherited[node] = shown, paper
            drawn[nodes["backendNodeId"][node]] = {
                "box": box,
                "visible": shown and sizeable and x + width > 0 and y + height > 0,
                "colour": _over(self._colours[colour], paper),
                "background": paper,
            }
        return drawn

    def _evaluate(self, code: str, **options: Any) -> Json:
        options = {"contextId": self._world, "expression": code, **options}
        result: Json = self._call("Runtime.evaluate", **options)["result"]
        return result

    def _call(self, method: str, **params: Any) -> Json:
        number = self._send(method, **params)
        while (message := self._receive()).get("id") != number:
            pass
        return _result(method, message)

    def _call_for_frame(self, method: str, **params: Any) -> Json:
        """A stopped clock can hold a frame back for ever, so time is lent until it comes."""
        number = self._send(method, **params)
        while (message := self._receive()).get("id") != number:
            if not message and not self._advancing:
                loan = min(self._borrowed + _LOAN_MS, _ADVANCE_MS)
                self._borrowed += loan
                self._start_clock(loan)
        self._await_clock()
        return _result(method, message)

    def _send(self, method: str, **params: Any) -> int:
        self._sent += 1
        session = {"sessionId": self._session} if self._session else {}
        message = json.dumps({"id": self._sent, "method": method, "params": params, **session})
        assert self._process.stdin
        with suppress(BrokenPipeError):  # Reading will find that the browser is gone.
            self._process.stdin.write(message.encode() + b"\0")
            self._process.stdin.flush()
        return self._sent

    def _read(self) -> Iterator[Json]:
        """An empty message stands for a silence."""
        assert self._process.stdout
        pending = bytearray()
        while True:
            while not select.select([self._process.stdout], [], [], _SILENCE_SECONDS)[0]:
                yield {}
            if not (chunk := os.read(self._process.stdout.fileno(), 1 << 20)):
                return
            pending += chunk
            if b"\0" in chunk:
                *whole, pending = pending.split(b"\0")
                yield from (json.loads(message.decode(errors="replace")) for message in whole)

    def _receive(self) -> Json:
        message: Json = next(self._messages, {"method": "Inspector.detached"})
        event, params = message.get("method"), message.get("params", {})
        own = params.get("frameId") == self._tab
        if event in ("Inspector.targetCrashed", "Inspector.detached"):
            self._dead = "the page hung, or crashed or closed its tab"
            raise Fault(self._dead)
        if event == "Fetch.requestPaused":
            self._serve(params)
        elif event == "Page.javascriptDialogOpening":
            self._send("Page.handleJavaScriptDialog", accept=True)
            if params["type"] != "beforeunload":
                self._blame(f"the page called {params['type']}()")
        elif event == "Page.windowOpen":
            self._blame("the page opened another window")
        elif event == "Page.frameRequestedNavigation" and own:
            self._blame("the page navigated away")
        elif event == "Runtime.exceptionThrown":
            details = params["exceptionDetails"]
            self._note("errors", details.get("exception", {}).get("description", details["text"]))
        elif event == "Emulation.virtualTimeBudgetExpired":
            self._advancing = False
        elif event in ("Page.frameStartedLoading", "Page.frameStoppedLoading") and own:
            self._loading = event == "Page.frameStartedLoading"
        return message

    def _serve(self, request: Json) -> None:
        url = request["request"]["url"].removeprefix(self._origin)
        answer: Json = {"responseCode": 404, "body": ""}
        try:
            path = (self._folder / unquote(urlsplit(url).path).lstrip("/")).resolve()
            if not (url.startswith("/") and path.is_relative_to(self._folder)):
                raise FileNotFoundError(url)
            kind = mimetypes.guess_type(path.name)[0] or "application/octet-stream"
            answer = {
                "responseCode": 200,
                "responseHeaders": [{"name": "Content-Type", "value": f"{kind}; charset=utf-8"}],
                "body": base64.b64encode(path.read_bytes()).decode(),
            }
        except (OSError, ValueError, RuntimeError):
            if url != "/favicon.ico":
                self._note("missing", url)
        self._send("Fetch.fulfillRequest", requestId=request["requestId"], **answer)

    def _blame(self, fault: str) -> None:
        self._seen["fault"] = self._seen["fault"] or fault

    def _note(self, kind: str, text: str) -> None:
        self._seen[kind] = [*self._seen[kind], text[:MAX_TEXT]][:10]


def _result(method: str, reply: Json) -> Json:
    if "error" in reply:
        raise Fault(f"the page could not be read ({method}: {reply['error']['message']})")
    result: Json = reply["result"]
    return result


def _nothing_seen() -> Json:
    return {"views": [], "stops": [], "missing": [], "errors": [], "fault": None}


def _in_order(nodes: list[Json]) -> Iterator[tuple[Json, int]]:
    """What assistive technology is told of, in reading order, each with its depth."""
    by_id = {node["nodeId"]: node for node in nodes}
    stack = [(by_id.pop(nodes[0]["nodeId"]), 0)]
    while stack:
        node, depth = stack.pop()
        if not node["ignored"] and node["role"]["value"] != "InlineTextBox":
            yield node, depth
            depth += 1
        children = [by_id.pop(child) for child in node.get("childIds", ()) if child in by_id]
        stack += [(child, depth) for child in reversed(children)]


def _element(node: Json) -> Json:
    def text(value: object) -> str:
        return (json.dumps(value) if isinstance(value, bool) else str(value))[:MAX_TEXT]

    fields = ("role", "name", "description", "value")
    properties = [p for p in node.get("properties", ()) if "value" in p["value"]]
    return {
        **{field: text(node.get(field, {}).get("value", "")) for field in fields},
        "states": {p["name"]: text(p["value"]["value"]) for p in properties},
        "node": node.get("backendDOMNodeId", 0),
    }


def _over(rgba: list[int], paper: list[float]) -> list[float]:
    return [paper[n] + (rgba[n] - paper[n]) * rgba[3] / 255 for n in range(3)]


def main() -> None:
    """Reads a page's path and its visits. Prints `started`, then a line of JSON for each visit."""
    page, visits = json.load(sys.stdin)
    try:
        browser = Browser(Path.cwd())
    except Fault:
        sys.exit(1)  # Chromium has said why.
    print("started", flush=True)
    for width, steps in visits:
        print(json.dumps(browser.visit(page, width, steps)), flush=True)
    browser.close()


if __name__ == "__main__":
    main()
