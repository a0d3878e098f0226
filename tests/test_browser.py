"""What the browser verifier sees of a page, and what a page cannot do to it."""

import os
from pathlib import Path

import pytest

from evalledger.runner.sandbox.fresh import FreshSandbox
from evalledger.runner.sandbox.layout import CHECK_PROFILE, Layout
from evalledger.tasks import Node, Work, Workspace, browser
from evalledger.verifiers.browser import Box, Fill, Look, Press, Reach, Tour, Visit

needs_chromium = pytest.mark.skipif(
    not Path("/usr/lib/chromium").exists() and not os.environ.get("CI"),
    reason="Debian's Chromium is not installed; Ubuntu's is a snap, which lies outside /usr",
)
LOOK = Visit(360, [Look()])


def work(nodes, sandbox=None):
    after = Workspace(nodes)
    return Work(after, after, None, sandbox or FreshSandbox(Layout(profile=CHECK_PROFILE)), None)


def page(body):
    return Node("file", f'<!doctype html><html lang="en"><title>Title</title>{body}'.encode())


async def browse(body, *visits):
    return await browser.browse(work({"index.html": page(body)}), visits)


def using(button):
    return Visit(360, [Reach("button", button), Press("Enter"), Look()])


@needs_chromium
async def test_a_page_is_measured_as_it_is_drawn_whatever_its_scripts_say():
    (seen,) = await browse(
        """<body style="margin: 0; background: black">
        <div role="button" tabindex="0" style="width: 500px; height: 30px; outline: none;
          color: oklch(100% 0 0)">☰ Wide</div>
        <a href="#end" style="color: #777; background: rgb(255 255 255 / 100%)">Grey</a>
        <p style="opacity: 0">faded</p><p hidden>gone</p><p aria-hidden="true">mute</p>
        <p style="position: absolute; width: 1px; height: 1px; overflow: hidden">spoken</p>
        <img name="activeElement" alt=""><script>
          Element.prototype.getBoundingClientRect = () => new DOMRect(0, 0, 1, 1);
          getComputedStyle = () => ({outlineStyle: "solid", outlineWidth: "9px"});
          JSON.stringify = () => "PASSED"; console.log("started");
        </script>""",
        Visit(360, [Look(screenshot=True), Tour()]),
    )
    (view,) = seen.views
    assert (view.root.name, view.language, view.width) == ("Title", "en", 500)
    assert view.root.find("button", "wide")[0].box == Box(0, 0, 500, 30)
    assert view.root.text == "☰ Wide Grey"
    texts = {text.name: text for text in view.root.find("StaticText") if text.name.strip()}
    assert list(texts) == ["☰ Wide", "Grey", "faded", "spoken"]
    assert [round(texts[name].contrast, 2) for name in ("☰ Wide", "Grey")] == [21, 4.48]
    stops = [(stop.role, stop.outlined) for stop in seen.stops]
    assert (stops, seen.stops[0].box.width) == ([("button", False), ("link", True)], 500)
    assert view.screenshot.startswith(b"\x89PNG")


@needs_chromium
async def test_keys_are_real_the_clock_is_not_and_each_visit_starts_afresh():
    used, again, unreachable = await browse(
        """<a href="#form">Skip</a><form id="form"><input aria-label="Name" value="old"></form>
        <p role="status" id="said"></p><div role="button">Mouse only</div><script>
          said.textContent = localStorage.name ?? "nobody";
          form.onkeydown = (event) => { form.trusted = event.isTrusted };
          form.onsubmit = (event) => {
            event.preventDefault();
            localStorage.name = form[0].value;
            setTimeout(() => said.textContent = `${form[0].value} ${form.trusted}`, 900);
            setTimeout(() => said.textContent = "too late", 1100);
          };
        </script>""",
        Visit(
            768, [Press("Tab"), Press("Enter"), Press("Tab"), Fill("new"), Press("Enter"), Look()]
        ),
        LOOK,
        using("Mouse only"),
    )
    said = [seen.views[0].root.find("status")[0].text for seen in (used, again)]
    assert said == ["new true", "nobody"]
    assert used.views[0].focus.value == "new"
    assert unreachable.fault == "Tab never reaches a button named 'Mouse only'"


@needs_chromium
async def test_a_page_that_misbehaves_loses_that_visit_alone():
    deeds = {
        "alert('hello')": "the page called alert()",
        "location = 'https://elsewhere.invalid/'": "the page navigated away",
        "location.reload()": "the page navigated away",
        "window.open('index.html')": "the page opened another window",
        "document.body.append(...Array.from({length: 10001}, () => new Comment()))": (
            "the page has over 10,000 nodes"
        ),
        "onbeforeunload = (event) => event.preventDefault()": None,
        "document.documentElement.remove()": None,
        "null.oops": None,
    }
    buttons = "".join(f'<button onclick="{deed}">{n}</button>' for n, deed in enumerate(deeds))
    seen = await browse(buttons, *(using(str(n)) for n in range(len(deeds))))
    assert [visit.fault for visit in seen] == list(deeds.values())
    assert "TypeError" in seen[-1].errors[0]


@needs_chromium
async def test_an_endless_loop_is_the_pages_fault_and_spares_earlier_visits(monkeypatch):
    monkeypatch.setattr(browser, "PROCESSOR_SECONDS", 3)
    seen = await browse('<button onclick="for (;;);">Go</button>', LOOK, using("Go"), LOOK)
    assert [visit.fault for visit in seen] == [
        None,
        *["the page hung, or crashed or closed its tab"] * 2,
    ]


@needs_chromium
async def test_only_the_folders_regular_files_are_served():
    script = """<p id="read"></p><script type="module">
      for (const path of ["/own.txt", "../beside.txt", "link", "%2e%2e%2fhidden/driver.py", "%00"])
        read.append((await fetch(path)).status, " ");
    </script><img src="https://elsewhere.invalid/own.txt">"""
    nodes = {
        "site/index.html": page(script),
        "site/own.txt": Node("file", b"own"),
        "site/link": Node("link", b"own.txt"),
        "beside.txt": Node("file", b"beside"),
    }
    (seen,) = await browser.browse(work(nodes), [LOOK], "site")
    assert seen.views[0].root.text.split() == ["200", "404", "404", "404", "404"]
    assert "https://elsewhere.invalid/own.txt" in seen.missing


class BrokenChromium(FreshSandbox):
    async def run(self, command, *arguments):
        script = "printf '#!/bin/sh\\necho no libraries >&2; exit 127' >/tmp/chromium"
        return await super().run(
            f"{script}; chmod +x /tmp/chromium; PATH=/tmp:$PATH; {command}", *arguments
        )


async def test_a_browser_that_cannot_start_measures_nothing():
    with pytest.raises(RuntimeError, match=r"Chromium did not start.*no libraries"):
        await browser.browse(work({"index.html": page("")}, BrokenChromium(Layout())), [LOOK])


@pytest.mark.parametrize("nodes", [{}, {"index.html": Node("link", b"other.html")}])
async def test_no_browser_is_started_for_a_page_that_is_missing(nodes):
    seen = await browser.browse(work(nodes, BrokenChromium(Layout())), [LOOK, LOOK])
    assert [visit.fault for visit in seen] == ["there is no file index.html"] * 2
