"""What the page shows as it loads. Each function returns what it found to be right."""

from collections.abc import Sequence

from evalledger.tasks import browser, excerpt, listing

from .brief import PICTURE_RATIO, WORDS, Brief, Session
from .reading import (
    SLACK,
    Element,
    cards,
    headings,
    one,
    places,
    require,
    require_fit,
    require_text,
    says,
    views,
)

CONTRAST, TARGET = 4.5, 44


def content(seen: browser.Seen, brief: Brief) -> str:
    view, labels = views(seen, brief)[0], brief.labels
    root, main = view.root, one(view.root, "main")
    require(says(root.name, brief.event), f"the title {excerpt(root.name)} lacks {brief.event!r}")
    english = view.language.lower().partition("-")[0] == "en"
    require(english, f"the page's language is {excerpt(view.language)}, not English")
    absent = listing(seen.missing)
    require(not seen.missing, f"the page asks for {absent}, which site/ does not hold")
    navigation = one(one(root, "banner"), "navigation", "Main")
    due = [one(navigation, "link", name) for name in brief.links]
    in_order = [link for link in navigation.find("link") if link in due] == due
    require(in_order, f"the navigation's links are not in the order {', '.join(brief.links)}")
    one(main, "image", labels["alt"])
    panel = one(main, "complementary", labels["panel"])
    for within, name in ((main, labels["programme"]), (panel, labels["panel"])):
        require(headings(within, 2, name), f"the level-2 heading {name!r} is not in its place")
    for note in brief.notes:
        require_text(panel, note, "the visitor panel")
    require_text(one(root, "contentinfo"), labels["footer"], "the footer")

    shown, titles = cards(view, brief), [session.title for session in brief.listed]
    lacking, extra = set(titles) - set(shown), set(shown) - set(titles)
    require(not lacking, f"there is no card for {listing(lacking)}")
    require(not extra, f"there is a card for {listing(extra)}, which is not running")
    for session in brief.listed:
        _card(shown[session.title], session)
    require(list(shown) == titles, f"the cards are not earliest first: {'; '.join(titles)}")
    return f"the landmarks, headings and copy are as briefed, as are all {len(titles)} cards"


def _card(card: Element, session: Session) -> None:
    what = f"the card {session.title!r}"
    left = f"{places(session.left)} left" if session.left else "Full"
    for phrase in (session.slot, session.room, session.description, left):
        require_text(card, phrase, what)
    rooms = [room for room in WORDS["rooms"] if says(card.text, room)]
    require(rooms == [session.room], f"{what} names the rooms {listing(rooms)}")
    name = f"Book {session.title}"
    if session.left:
        one(card, "button", name)
    else:
        require(not card.find("button", name), f"{what} is full, but has a button to book it")


def layout(loads: dict[int, browser.Seen], brief: Brief) -> str:
    found = []
    for width, seen in loads.items():
        view, due, at = views(seen, brief)[0], brief.layouts[width], f"at {width} px"
        require(view.width <= width, f"{at} the page is {view.width:g} px wide")
        require_fit(view.root, 0, width, f"the window {at}")
        shown = cards(view, brief)
        require(len(shown) > 4, f"{at} there are only {len(shown)} cards")
        for card in shown.values():
            require_fit(card, card.box.left, card.box.right, f"its card {at}")
        boxes = [card.box for card in shown.values()]
        _grid(boxes, due.columns, at)
        _panel(one(view.root, "complementary", brief.labels["panel"]).box, boxes, brief, width)
        picture = one(view.root, "image", brief.labels["alt"]).box
        true = abs(picture.width / PICTURE_RATIO - picture.height) <= SLACK
        require(true, f"{at} the picture is {picture.width:.0f} by {picture.height:.0f} px")
        banner = one(view.root, "banner")
        links = [link for name in brief.links for link in banner.find("link", name)]
        if due.menu:
            one(view.root, "button", "Menu")
            require(not links, f"{at} the navigation's links are there before Menu is pressed")
        else:
            require(not view.root.find("button", "Menu"), f"{at} there is a Menu button")
            for name in brief.links:
                one(banner, "link", name)
        navigation = "a menu" if due.menu else "links"
        found.append(f"{at}, {due.columns} across, the panel {due.panel} and {navigation}")
    return f"nothing overflows, and it has {'; '.join(found)}"


def _grid(boxes: Sequence[browser.Box], columns: int, at: str) -> None:
    across = sum(abs(box.top - boxes[0].top) <= SLACK for box in boxes)
    require(across == columns, f"{at} the first row has {across} cards, not {columns}")
    for n, box in enumerate(boxes):
        column = n % columns
        placed = [
            abs(box.width - boxes[0].width) <= SLACK,
            abs(box.left - boxes[column].left) <= SLACK,
            abs(box.top - boxes[n - column].top) <= SLACK,
            column == 0 or box.left >= boxes[n - 1].right - SLACK,
            n < columns or box.top >= boxes[n - columns].bottom - SLACK,
        ]
        require(all(placed), f"{at} card {n + 1} is out of place in {columns} equal columns")


def _panel(panel: browser.Box, boxes: Sequence[browser.Box], brief: Brief, width: int) -> None:
    where, bottom = brief.layouts[width].panel, max(box.bottom for box in boxes)
    beside = panel.top < bottom
    placed = {
        "below": panel.top >= bottom - SLACK,
        "left": beside and panel.right <= min(box.left for box in boxes) + SLACK,
        "right": beside and panel.left >= max(box.right for box in boxes) - SLACK,
    }
    place = where if where == "below" else f"{where} of"
    require(placed[where], f"at {width} px the panel is not {place} the cards")
    sized = where == "below" or abs(panel.width - brief.panel_width) <= SLACK
    require(sized, f"at {width} px the panel is {panel.width:.0f} px wide, not {brief.panel_width}")


def legible(loads: dict[int, browser.Seen], others: Sequence[browser.Seen], brief: Brief) -> str:
    """Also looks at the other visits, as far as they went: at the open menu and errors, say."""
    loaded = [views(seen, brief)[0] for seen in loads.values()]
    require(all(cards(view, brief) for view in loaded), "there are no cards to read")
    lowest = 21.0
    for view in [*loaded, *(view for seen in others for view in seen.views)]:
        for text in view.root.find("StaticText"):
            if text.visible and browser.words(text.name):
                lowest = min(lowest, text.contrast)
                found = f"the text {excerpt(text.name, 60)} has a contrast of {text.contrast:.2f}"
                require(text.contrast >= CONTRAST, f"{found}, under {CONTRAST}")
        links = [link for bar in view.root.find("navigation", "Main") for link in bar.find("link")]
        for control in [*view.root.find("button"), *links]:
            width, height = round(control.box.width), round(control.box.height)
            large = min(width, height) >= TARGET or not control.visible
            require(large, f"{control} is {width} by {height} px, under {TARGET}")
    return f"the lowest contrast is {lowest:.1f}, and buttons and links are {TARGET} px or more"
