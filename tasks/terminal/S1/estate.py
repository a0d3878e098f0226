"""The projects and their resources, with a case on each side of every rule."""

from collections.abc import Mapping
from datetime import date, timedelta
from itertools import islice

from evalledger.tasks import Draw

from .policy import CLEANED_TIERS, KINDS, Limits, Project, Resource
from .wording import WORDS

LIMIT_DAYS = (14, 21, 30, 45, 60, 75, 90)
_PREFIXES = {"instance": "ins", "image": "img", "snapshot": "snp", "volume": "vol"}


class Estate:
    def __init__(self, draw: Draw, today: date, merges: bool) -> None:
        self._draw, self.today = draw, today
        self.projects = _projects(draw, merges)
        self.cleaned = [p for p in self.projects if p.home.tier in CLEANED_TIERS]
        self.resources: dict[str, Resource] = {}
        self._names: set[str] = set()

    def day(self, offset: int) -> date:
        return self.today + timedelta(offset)

    def stale(
        self,
        project: Project | None = None,
        depth: int = 1,
        name: str | None = None,
        labels: Mapping[str, str] | None = None,
    ) -> Resource:
        """The top of a chain of `depth` resources, all past any limit."""
        kind = self._draw.choice(KINDS[: len(KINDS) + 1 - depth])
        project = project or self._draw.choice(self.cleaned)
        return self._add(project, kind, self._long_idle(), depth, name, labels)

    def add_edge_cases(self, limits: Limits) -> None:
        draw = self._draw
        for (kind, tier), limit in limits.items():
            for idle in (limit, limit + 1):
                self._add(draw.choice([p for p in self.cleaned if p.home.tier == tier]), kind, idle)
        for offset in (0, -1, draw.integer(1, 90)):
            self.stale(labels={"keep-until": self.day(offset).isoformat()})
        for project in self.projects:
            self.stale(project)
        self.stale(labels={"keep": "true"})
        # Another project's live instance stands on a chain that looks abandoned.
        image = self._add(draw.choice(self.cleaned), "image", self._long_idle(), depth=3)
        outsider = draw.choice([p for p in self.projects if p not in self.cleaned])
        user = self._add(outsider, "instance", 0, age=draw.integer(1, 90))
        self.resources[user.id] = user._replace(uses=(image.id,))

    def add_family(self, family: str, projects: int) -> None:
        """The image created last need not be the one used last."""
        draw = self._draw
        for project in draw.sample([p for p in self.cleaned if not p.merged_into], projects):
            for age in draw.sample(range(300, 500), 3):
                self._add(project, "image", self._long_idle(), labels={"family": family}, age=age)

    def add_ordinary(self) -> None:
        draw = self._draw
        kind = draw.choice(KINDS)
        depth = draw.integer(1, len(KINDS) - KINDS.index(kind))
        idle = draw.integer(0, draw.choice([10, 60, 280]))
        self._add(draw.choice(self.projects), kind, idle, depth)

    def _long_idle(self) -> int:
        return self._draw.integer(max(LIMIT_DAYS) + 5, 280)

    def _add(
        self,
        project: Project,
        kind: str,
        idle: int,
        depth: int = 1,
        name: str | None = None,
        labels: Mapping[str, str] | None = None,
        age: int | None = None,
    ) -> Resource:
        draw = self._draw
        never_used = age is None and draw.integer(1, 6) == 1
        age = age or idle + (0 if never_used else draw.integer(1, 200))
        uses: tuple[str, ...] = ()
        if depth > 1:
            below, below_idle = KINDS[KINDS.index(kind) + 1], self._long_idle()
            older = max(age, below_idle) + draw.integer(1, 40)
            uses = (self._add(project, below, below_idle, depth - 1, age=older).id,)
        key, _, value = draw.choice(WORDS["labels"] + [""] * 8).partition("=")
        resource = Resource(
            id=self._new_id(kind),
            kind=kind,
            name=name or self._new_name(),
            project=project,
            created=self.day(-age),
            last_used=None if never_used else self.day(-idle),
            uses=uses,
            labels={**({key: value} if key else {}), **(labels or {})},
        )
        self.resources[resource.id] = resource
        return resource

    def _new_id(self, kind: str) -> str:
        id = f"{_PREFIXES[kind]}-{self._draw.integer(0, 0xFFFFFF):06x}"
        return self._new_id(kind) if id in self.resources else id

    def _new_name(self) -> str:
        draw = self._draw
        name = f"{draw.choice(WORDS['subjects'])}-{draw.choice(WORDS['uses'])}-{draw.integer(1, 9)}"
        if name in self._names:
            return self._new_name()
        self._names.add(name)
        return name


def _projects(draw: Draw, merges: bool) -> list[Project]:
    names, people = iter(draw.shuffled(WORDS["projects"])), iter(draw.shuffled(WORDS["handles"]))

    def project(tier: str, merged_into: Project | None = None) -> Project:
        return Project(next(names), tier, next(people), tuple(islice(people, 3)), merged_into)

    sandbox, ci, production = project("sandbox"), project("ci"), project("production")
    projects = [sandbox, ci, production, project("sandbox"), project("staging")]
    if merges:
        halfway = project("ci", production)
        projects += [halfway, project("sandbox", halfway), project("staging", sandbox)]
        projects += [project("sandbox", ci), project("ci"), project("production")]
    return sorted(projects, key=lambda project: project.name)
