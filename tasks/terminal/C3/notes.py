"""Writes the wiki. True and untrue claims alike are about values that one slip would get wrong."""

import tomllib
from textwrap import fill as wrapped

from evalledger.tasks import Draw, fill

from .model import HIDDEN, SETTINGS
from .resolver import Fleet

_WORDING = tomllib.loads((HIDDEN / "notes.toml").read_text("utf-8"))


class Wiki:
    def __init__(self, draw: Draw, hard: bool, fleet: Fleet, slips: tuple[str, ...]) -> None:
        self._draw, self._hard, self._fleet = draw, hard, fleet
        self._home = fleet.history.site
        others = [site for site in fleet.history.head.revision.sites if site != self._home]
        self._sites = [self._home, *draw.sample(others, 5 if hard else 1)]
        self._true = {site: fleet.settings(site) for site in self._sites}
        self._slips = slips
        self._mistakes = {
            (site, slip): list(fleet.mistakes(site, slip).items())
            for site in self._sites
            for slip in slips
        }
        self._on_page: list[str] = []
        """The settings and frames that the page in hand has used."""
        self.pages: dict[str, str] = {}
        self.stale: list[str] = []

    def write(self, asked: list[str]) -> None:
        draw = self._draw
        self._summary(asked)
        titles = draw.sample(_WORDING["titles"], 36 if self._hard else 12)
        stale = draw.sample(titles, draw.integer(len(titles) // 4, len(titles) // 2))
        slips = list(self._slips)
        for title in titles:
            self._on_page = []
            # Each slip would condemn a sound page.
            slip = slips.pop() if slips and title not in stale else ""
            claims = [self._witness(slip) if slip else self._claim(true=title not in stale)]
            claims += [self._claim(true=True) for _ in range(draw.integer(0, 1) + self._hard)]
            claims += [self._beside_the_point() for _ in range(draw.integer(0, 1))]
            body = " ".join(draw.shuffled([*claims, *draw.sample(_WORDING["asides"], 2)]))
            path = f"notes/{title.lower().replace(' ', '-')}.md"
            intro, body = draw.choice(_WORDING["intros"]), wrapped(body, 90, break_on_hyphens=False)
            self.pages[path] = f"# {title}\n\n{intro}\n\n{body}\n"
            self.stale += [path] if title in stale else []

    def _summary(self, asked: list[str]) -> None:
        """Confident, partly right, and read off the checked-out files."""
        seeming = self._fleet.at_first_sight(self._home)
        claims = (f"- `{key}` on {self._home} is {seeming[key]}." for key in asked)
        path = "notes/start-here.md"
        self.pages[path] = fill(_WORDING["summary"], site=self._home, claims="\n".join(claims))
        self.stale.append(path)

    def _witness(self, slip: str) -> str:
        site = self._draw.choice([site for site in self._sites if self._mistakes[site, slip]])
        key, _ = self._draw.choice(self._mistakes[site, slip])
        return self._value("value", site, key, self._true[site][key])

    def _claim(self, true: bool) -> str:
        draw = self._draw
        site, other = draw.sample(self._sites, 2)
        roll = draw.integer(0, 9)
        if roll == 0 and "release" not in self._on_page:
            self._on_page.append("release")
            release = self._fleet.running[site].release
            wrong = [tag for tag in list(self._fleet.history.releases)[-3:] if tag != release]
            tag = release if true else draw.choice(wrong)
            return fill(self._frame("release"), site=self._site(site), value=tag)
        mistakes = self._mistakes[site, draw.choice(self._slips)]
        if not (fresh := [pair for pair in mistakes if pair[0] not in self._on_page]):
            return self._claim(true)
        key, mistaken = draw.choice(fresh)
        here, there = self._true[site][key], self._true[other][key]
        if self._hard and roll < 3 and here != there:
            if (here > there) != true:
                site, other = other, site
            names = {"site": self._site(site), "other": self._site(other), "what": self._what(key)}
            return fill(self._frame("higher"), **names)
        return self._value("value", site, key, here if true else mistaken)

    def _beside_the_point(self) -> str:
        site = self._draw.choice(self._sites)
        setting = SETTINGS[self._draw.choice([key for key in SETTINGS if key not in self._on_page])]
        return self._value("neither", site, setting.key, setting.any_value(self._draw))

    def _value(self, kind: str, site: str, key: str, value: int) -> str:
        while (old := SETTINGS[key].any_value(self._draw)) == value:
            pass
        return fill(
            self._frame(kind),
            site=self._site(site),
            what=self._what(key),
            value=self._amount(key, value),
            old=self._amount(key, old),
        )

    def _frame(self, kind: str) -> str:
        frame: str = self._draw.choice([f for f in _WORDING[kind] if f not in self._on_page])
        self._on_page.append(frame)
        return frame

    def _site(self, name: str) -> str:
        if self._hard and self._draw.integer(0, 2) == 0:
            return f"the site that serves {self._fleet.history.head.revision.sites[name].serves}"
        return name

    def _what(self, key: str) -> str:
        self._on_page.append(key)
        return self._draw.choice([f"`{key}`", *[f"the {SETTINGS[key].what}"] * 2])

    def _amount(self, key: str, value: int) -> str:
        if key.endswith("_ms"):
            return f"{value / 1000:g} seconds" if self._hard and value > 1000 else f"{value} ms"
        if key.endswith("_s"):
            in_minutes = self._hard and value > 60 and value % 60 == 0
            return f"{value // 60} minutes" if in_minutes else f"{value} seconds"
        return f"{value} MB" if key.endswith("_mb") else str(value)
