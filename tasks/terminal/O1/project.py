"""The team's repository while its story is made up: its people, its commits, and who has which."""

import re
import tomllib
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import NamedTuple

from evalledger.tasks import Draw, fill, texts

from .objects import Commit, address, commit

TEXTS = texts(Path(__file__).with_name("hidden"))
WORDS = tomllib.loads(TEXTS["words.toml"])
ALIAS, MERGER = "nightshift", "merge-job"
_START = 1_740_992_400


class Change(NamedTuple):
    service: str
    setting: str
    value: int
    subject: str

    @property
    def branch(self) -> str:
        return f"{self.service}-{self.setting}"

    def applied(self, files: Mapping[str, str]) -> dict[str, str]:
        path, line = f"{self.service}.conf", f"{self.setting} = {self.value}"
        return {**files, path: re.sub(rf"(?m)^{self.setting} = \d+", line, files[path])}


class Project:
    def __init__(self, draw: Draw, hard: bool) -> None:
        self.draw, self.hard, self.now = draw, hard, _START
        people = draw.shuffled(WORDS["people"])
        self.maintainers, self.contributors = people[:3], people[5:]
        self.former, self.newcomer = people[3:5]
        self.local: dict[str, Commit] = {}
        """The clone's branches."""
        self.tracked: dict[str, Commit] = {}
        """What the clone believes the remote's branches to be."""
        self.remote: dict[str, Commit] = {}
        self.other_refs: dict[str, Commit] = {}
        """The remote's refs that are not branches."""
        self.litter: list[Commit] = []
        """The remote has these objects, and no ref to them."""
        self._unchanged = draw.shuffled(list(product(WORDS["services"], WORDS["settings"])))

        self.trunk = [self.commit("Import the fleet's settings", self._first_files())]
        for _ in range(5):
            self.trunk.append(self.edit(self.trunk[-1]))
        for branches in (self.local, self.tracked, self.remote):
            branches["main"] = self.trunk[-1]
        self.release = f"release-{draw.integer(11, 39)}"
        self.tracked[self.release] = self.remote[self.release] = self.trunk[2]
        if hard:
            main, roster = self.remote["main"], _roster([*self.maintainers, self.newcomer])
            self.remote["main"] = self.commit("Spring rota", {**main.files, **roster}, main)

    def change(self) -> Change:
        """No two touch one setting, so no two have the same patch by accident."""
        service, setting = self._unchanged.pop()
        subject = fill(self.draw.choice(WORDS["subjects"]), service=service, setting=setting)
        return Change(service, setting, self.draw.integer(21, 90), subject)

    def follow_up(self, change: Change, direction: int = 1) -> Change:
        """More work on the same setting, as befits the branch's name."""
        names = {"service": change.service, "setting": change.setting}
        subjects = [fill(subject, **names) for subject in WORDS["subjects"]]
        subjects.remove(change.subject)
        value = change.value + direction * self.draw.integer(1, 9)
        return change._replace(value=value, subject=self.draw.choice(subjects))

    def base(self) -> Commit:
        return self.draw.choice(self.trunk[3:])

    def edit(self, parent: Commit, change: Change | None = None, by: str = "") -> Commit:
        change = change or self.change()
        return self.commit(change.subject, change.applied(parent.files), parent, by=by)

    def commit(
        self, message: str, files: Mapping[str, str], *parents: Commit, by: str = ""
    ) -> Commit:
        author = by or self.draw.choice(self.contributors), self.tick()
        return commit(message, files, parents, author, author)

    def redo(self, original: Commit, change: Change, onto: Commit, message: str = "") -> Commit:
        """Keeps the author and their time, as rebasing, picking and amending do."""
        author, committer = (original.author, original.time), (MERGER, self.tick())
        files = change.applied(onto.files)
        return commit(message or original.subject, files, (onto,), author, committer)

    def tick(self) -> int:
        self.now += self.draw.integer(600, 20_000)
        return self.now

    def _first_files(self) -> dict[str, str]:
        # Three fixed lines part the settings, so a patch's context is the same wherever it lands.
        files = {
            f"{service}.conf": "\n".join(
                f"# {meaning}\n# Read when {service} starts.\n{name} = {self.draw.integer(2, 20)}\n"
                for name, meaning in WORDS["settings"].items()
            )
            for service in WORDS["services"]
        }
        mailmap = f"{address(self.maintainers[0])} {address(ALIAS)}\n"
        roster = _roster([*self.maintainers, self.former])
        return {**files, **roster, ".mailmap": mailmap, "README.md": WORDS["readme"]}


def _roster(people: list[str]) -> dict[str, str]:
    return {"MAINTAINERS": "".join(f"{address(person)}\n" for person in sorted(people))}
