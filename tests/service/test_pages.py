"""The site, in Chromium."""

import os
import re
import shutil
from base64 import b64encode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.samples import HOSTILE
from tests.support.forge import Forge

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(
    not CHROMIUM and not os.environ.get("CI"), reason="Chromium is not installed"
)
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=CHROMIUM))
        launched.close()


@pytest.fixture
def page(browser):
    """Fails a test in which a page breaks its policy, throws, or loads from another host."""
    context, trouble = browser.new_context(), []
    page = context.new_page()
    page.on("pageerror", trouble.append)
    page.on("console", lambda m: "Content Security Policy" in m.text and trouble.append(m.text))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or trouble.append(r.url))
    yield page
    context.close()
    assert trouble == []


def click(page, name, role="link"):
    page.get_by_role(role, name=name).first.click()


def every_page(site):
    runs, run = site.runs, f"/runs/{site.runs.public}"
    reply = site.json(f"{run}/events?type=model.responded")["events"][-1]["idx"]
    return [
        *("/", "/runs", "/matrix", "/history", "/diff", "/slo", "/verify", "/log", "/api"),
        *("/sign-in", "/runs/nothing", f"/leaderboard/{runs.weak}", f"/runs/{runs.open}"),
        *(f"/runs/{runs.weak}{rest}" for rest in ("", "/matrix", "/history", "/episodes")),
        *(f"{run}{rest}" for rest in ("/episodes/1", "/episodes/1/changes", "/events")),
        *(f"{run}/events/{reply}", f"/runs/{runs.careful}", f"/runs/{runs.careless}/episodes/3"),
        f"/diff?before={runs.careful}&after={runs.careless}",
        f"/diff?before={runs.strong}&after={runs.weak}",
    ]


CONTRAST = """() => {
    const light = (css) => {
        const [r, g, b] = css.match(/[\\d.]+/g).map((n) => ((n / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const ground = (e) => {
        const css = getComputedStyle(e).backgroundColor;
        return css.startsWith("rgb(") ? css : ground(e.parentElement);
    };
    const worded = (e) => [...e.childNodes].some((n) => n.nodeType == 3 && n.data.trim());
    const all = [...document.body.querySelectorAll(":not(svg *)")];
    return Math.min(...all.filter(worded).map((e) => {
        const ratio = light(getComputedStyle(e).color) / light(ground(e));
        return Math.max(ratio, 1 / ratio);
    }));
}"""


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1280, "light")])
def test_every_page_fits_is_legible_and_keeps_hostile_text_as_text(site, page, width, scheme):
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme)
    page.set_extra_http_headers({"Authorization": f"Bearer {site.tokens['read']}"})
    showing_it = 0
    for path in every_page(site):
        assert page.goto(site.url + path).status == (404 if "nothing" in path else 200), path
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert page.evaluate(CONTRAST) >= 4.5, path
        assert page.locator("h1").count() == 1, path
        assert page.locator("main script, [onerror]").count() == 0, path
        assert "\u202e" not in page.content(), path
        showing_it += HOSTILE[:25] in page.inner_text("main")
    assert showing_it >= 10
    ground = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (int(re.findall(r"\d+", ground)[0]) < 128) == (scheme == "dark")


def test_two_clicks_lead_from_a_score_to_its_events(site, page):
    page.goto(site.url)
    row = page.get_by_role("row").filter(has_text="1 unpublished")
    expect(row).to_contain_text("tied with compat/twin")
    expect(row.get_by_role("img")).to_have_accessible_name(re.compile(r"[\d.]+ to [\d.]+"))
    click(row, "19.3")
    click(page.get_by_role("table"), "19.33")
    expect(page.get_by_role("row").filter(has_text="check.recorded")).to_have_count(48)

    page.goto(f"{site.url}/runs/{site.runs.strong}")
    expect(page.locator(".chain li")).to_have_count(5)
    expect(page.locator(".profile a")).to_have_count(6)
    click(page, "d1")
    page.get_by_role("row").filter(has_text="failed").get_by_role("link", name="0.5").click()
    expect(page.get_by_role("table")).to_contain_text("check b, passed false")


def test_a_diff_leads_to_the_step_that_went_wrong(site, page):
    page.goto(site.url)
    click(page, "Diff")
    page.get_by_label("Before").select_option(site.runs.careful)
    page.get_by_label("After").select_option(site.runs.careless)
    click(page, "Compare", "button")
    expect(page.get_by_role("img", name="pass^k")).to_be_visible()
    page.get_by_role("row").filter(has_text="pay {").get_by_role("link").click()
    expect(page.locator("#at")).to_contain_text("pay {")
    expect(page.locator("#at")).to_be_in_viewport()
    click(page.locator("#at"), "event")
    expect(page.get_by_role("heading", name="tool.called")).to_be_visible()


def test_the_keyboard_alone_reaches_a_workspaces_changes(site, page):
    def tab_to(name):
        for _ in range(120):
            page.keyboard.press("Tab")
            if name == page.evaluate("document.activeElement.textContent"):
                assert (
                    page.evaluate("getComputedStyle(document.activeElement).outlineStyle")
                    == "solid"
                )
                with page.expect_navigation():
                    page.keyboard.press("Enter")
                return
        pytest.fail(f"Tab does not reach {name}")

    page.goto(f"{site.url}/runs?suite=" + site.json(f"/runs/{site.runs.public}")["suite"])
    for name in ("Skip to the content", "compat/m", "Episodes", "greeting", "Workspace changes"):
        tab_to(name)
    expect(page.locator("ins", has_text="three")).to_be_visible()
    with page.expect_download():
        page.locator("section", has_text="index.html").get_by_role("link", name="after").click()
    assert page.evaluate("window.pwned") is None


def test_screenshots_that_a_check_kept_are_shown(ledger, served, page):
    run = ledger.json("run", "terminal", "--task", "U1", "--model", "scripted/reference")["run_id"]
    ledger("publish", run)
    page.goto(f"{served.url}/runs/{run}/episodes/1")
    (shot := page.get_by_role("img", name="Screenshot 360.png")).scroll_into_view_if_needed()
    expect(shot).to_have_js_property("naturalWidth", 360)


def test_signing_in_opens_a_private_run_and_signing_out_closes_it(site, page):
    private = f"{site.url}/runs/{site.runs.private}"
    page.goto(private)
    click(page.get_by_role("main"), "Sign in")
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("unknown")
    page.get_by_label("Token").fill(site.tokens["read"])
    page.keyboard.press("Enter")
    expect(page).to_have_url(private)
    expect(page.get_by_role("heading", level=1)).to_contain_text("private")
    click(page, "Sign out", "button")
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    assert page.goto(private).status == 404
    page.goto(f"{site.url}/sign-in#{site.tokens['read']}")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_a_dropped_bundle_is_verified(site, page):
    bundle = site.get(f"/api/v1/runs/{site.runs.weak}/bundle").content
    carry = """(data) => {
        const carried = new DataTransfer();
        const bytes = Uint8Array.from(atob(data), (c) => c.charCodeAt(0));
        carried.items.add(new File([bytes], "run.zip"));
        return carried;
    }"""
    page.goto(f"{site.url}/verify")
    carried = page.evaluate_handle(carry, b64encode(bundle).decode())
    page.dispatch_event(".drop", "drop", {"dataTransfer": carried})
    expect(page.get_by_role("status")).to_contain_text("The audit holds: run.zip")
    cut = {"name": "cut.zip", "mimeType": "application/zip", "buffer": bundle[:-30]}
    page.get_by_label("Drop a bundle").set_input_files(cut)
    click(page, "Verify", "button")
    expect(page.get_by_role("alert")).to_contain_text("cut short")


def test_a_run_in_progress_moves_and_then_shows_its_receipts(ledger, home, served, page):
    forge = Forge(home, trials=2)
    ledger("publish", forge.run)
    page.goto(f"{served.url}/runs/{forge.run}")
    expect(page.get_by_text("0 of 2 episodes ended")).to_be_visible()
    forge.episode(1)
    expect(page.get_by_text("1 of 2 episodes ended")).to_be_visible()
    forge.episode(2).finish()
    expect(page.get_by_role("link", name="Download the bundle")).to_be_visible()
    expect(page.get_by_role("img", name="badge")).to_have_js_property("naturalHeight", 20)
