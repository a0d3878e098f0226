"""Draws the repository's revisions, and tags its releases."""

from typing import NamedTuple

from evalledger.tasks import Draw

from .model import CATALOGUE, DAY, HOUR, SETTINGS, Line, Revision, Site


class Change(NamedTuple):
    message: str
    revision: Revision
    time: int
    parent: int | None
    tag: str = ""


class History:
    def __init__(self, draw: Draw, hard: bool, now: int) -> None:
        self._draw, self._hard, self._now = draw, hard, now
        self._snippets = [f"shared/{name}.conf" for name in draw.shuffled(CATALOGUE["snippets"])]
        first = self._first_revision()
        self.site = draw.choice([site.name for site in first.sites.values() if site.env == "prod"])
        self.changes = [Change("Import the settings", first, now - 52 * DAY, None)]
        self.releases: dict[str, Change] = {}
        """Those from main, oldest first."""

        major, minor = draw.integer(2, 9), draw.integer(0, 40)
        for to_come in reversed(range(8)):
            if hard and to_come == 0:
                self._rearrange()
            self._work(3)
            self._tag(f"v{major}.{minor + len(self.releases)}.0")
        self._work(4)
        self.head = self.changes[-1]
        self.hotfix = self._hotfix(list(self.releases.values())[-4])

    def revision(self, tag: str) -> Revision:
        """As it was shipped."""
        return next(change.revision for change in self.changes if change.tag == tag)

    def move_tag(self, tag: str) -> None:
        """Puts the tag on an afterthought, which is later than every job and so reached no site."""
        draw, revision, path = self._draw, self.revision(tag), f"site/{self.site}.conf"
        present = [line.subject for line in revision.files[path]]
        keys = draw.sample([key for key in SETTINGS if key not in present], 4)
        lines = (
            *revision.files[path],
            *(Line("set", k, SETTINGS[k].any_value(draw)) for k in keys),
        )
        self.changes.append(
            Change(
                f"Tune site/{self.site} {draw.choice(CATALOGUE['reasons'])}",
                revision._replace(files=revision.files | {path: lines}),
                self._now - draw.integer(20 * HOUR, 28 * HOUR),
                [change.tag for change in self.changes].index(tag),
                tag,
            )
        )

    def tagged_now(self, tag: str) -> Revision:
        return next(change.revision for change in reversed(self.changes) if change.tag == tag)

    def _first_revision(self) -> Revision:
        draw = self._draw
        names, audiences = draw.sample(CATALOGUE["sites"], 6), draw.shuffled(CATALOGUE["audiences"])
        sites = {
            name: Site(
                name,
                "prod" if n else "staging",
                CATALOGUE["regions"][n % 2],
                draw.choice(CATALOGUE["tiers"]),
                audiences[n],
            )
            for n, name in enumerate(names)
        }
        layers = ["env/prod", "env/staging", *(f"site/{name}" for name in names)]
        layers += [
            f"{kind}/{name}" for kind in ("region", "tier") for name in CATALOGUE[f"{kind}s"]
        ]
        files = {"base.conf": tuple(Line("set", k, s.any_value(draw)) for k, s in SETTINGS.items())}
        for place, path in enumerate(self._snippets):
            # A snippet includes only later ones, so there is no cycle.
            inner = self._snippets[place + 1 :] if self._hard and place % 2 == 0 else []
            files[path] = self._lines(3, inner, files)
        for layer in layers:
            files[f"{layer}.conf"] = self._lines(6, self._snippets, files)
        third, fourth = draw.shuffled(["region", "tier"])
        # One that follows another could move with an override after all, and that would confuse.
        leaders = [key for key, setting in SETTINGS.items() if not setting.follows]
        protected = draw.sample(leaders, 7 if self._hard else 3)
        return Revision(files, sites, (third, fourth), tuple(protected))

    def _lines(
        self, count: int, snippets: list[str], files: dict[str, tuple[Line, ...]]
    ) -> tuple[Line, ...]:
        draw = self._draw
        lines = [self._line(key) for key in draw.sample(list(SETTINGS), count)]
        lines.insert(draw.integer(0, count), Line("comment", draw.choice(CATALOGUE["comments"])))
        if snippets and draw.integer(0, 3):
            snippet, place = draw.choice(snippets), draw.integer(0, count)
            lines.insert(place, Line("include", snippet))
            inherited = [line.subject for line in files.get(snippet, ()) if line.kind == "set"]
            if self._hard and inherited:
                lines.append(Line("unset", draw.choice(inherited)))
        return tuple(lines)

    def _line(self, key: str) -> Line:
        draw, setting = self._draw, SETTINGS[key]
        old_name = self._hard and bool(setting.formerly) and draw.integer(0, 2) == 0
        line = Line("set", key, setting.any_value(draw), old_name=old_name)
        roll = draw.integer(0, 19)
        if roll < 3:
            days = draw.choice([-9, -5, -2, -1, 2, 6, 20])
            return line._replace(until=(self._now // DAY + days) * DAY)
        if self._hard and roll < 5:
            return line._replace(kind="final")
        if self._hard and roll < 14 and setting.follows:
            return Line("follow", key)
        return line

    def _work(self, commits: int) -> None:
        """Edits, of which the last is sometimes reverted."""
        for _ in range(commits):
            self._commit(*self._edited(self.changes[-1].revision))
        if self._draw.integer(0, 2) == 0:
            self._commit(f'Revert "{self.changes[-1].message}"', self.changes[-2].revision)

    def _edited(self, revision: Revision) -> tuple[str, Revision]:
        draw = self._draw
        path = draw.choice([*revision.files, *revision.layers(self.site)[1:] * 3][1:])
        lines = list(revision.files[path])
        for _ in range(draw.integer(1, 3)):
            settings = [line for line in lines if line.kind in ("set", "final", "follow")]
            if len(settings) > 3 and draw.integer(0, 1):
                old = draw.choice(settings)
                disabled = Line(
                    "comment", f"{old.subject} = {SETTINGS[old.subject].any_value(draw)}"
                )
                lines[lines.index(old)] = draw.choice([self._line(old.subject)] * 2 + [disabled])
            else:
                present = [line.subject for line in lines]
                key = draw.choice([key for key in SETTINGS if key not in present])
                lines.insert(draw.integer(0, len(lines)), self._line(key))
        message = f"Tune {path.removesuffix('.conf')} {draw.choice(CATALOGUE['reasons'])}"
        return message, revision._replace(files=revision.files | {path: tuple(lines)})

    def _rearrange(self) -> None:
        """Changes to the rules themselves, which the site in question has yet to get."""
        revision = self.changes[-1].revision
        third, fourth = revision.middle
        revision = revision._replace(middle=(fourth, third))
        self._commit("Bring the loader in line with the capacity plan", revision)
        site = revision.sites[self.site]
        (tier,) = (tier for tier in CATALOGUE["tiers"] if tier != site.tier)
        sites = revision.sites | {site.name: site._replace(tier=tier)}
        self._commit("Record the new hardware", revision._replace(sites=sites))

    def _commit(self, message: str, revision: Revision) -> None:
        time = self.changes[-1].time + self._draw.integer(24 * HOUR, 30 * HOUR)
        self.changes.append(Change(message, revision, time, len(self.changes) - 1))

    def _tag(self, tag: str) -> None:
        self.releases[tag] = self.changes[-1] = self.changes[-1]._replace(tag=tag)

    def _hotfix(self, base: Change) -> Change:
        parent, tag = self.changes.index(base), base.tag.removesuffix("0") + "1"
        message, revision = self._edited(base.revision)
        self.changes.append(Change(message, revision, base.time + 2 * DAY, parent, tag))
        return self.changes[-1]
