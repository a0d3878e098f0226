"""The database's objects, and the statements that jobs run on them."""

import tomllib
from pathlib import Path
from typing import NamedTuple

from evalledger.tasks import Draw, Level, fill, texts

HIDDEN = texts(Path(__file__).with_name("hidden"))
WORDS = tomllib.loads(HIDDEN["words.toml"])
_DATA = tomllib.loads(HIDDEN["schema.toml"])
TABLES: dict[str, str] = _DATA["tables"]
NEEDS = _DATA["needs"]
PLOTS = _DATA["plots"]
ROLES = ("shop_blue", "shop_green")


class Statement(NamedTuple):
    sql: str
    commits: bool


class Object(NamedTuple):
    add: str
    remove: str


class Schema:
    def __init__(self, draw: Draw, level: Level) -> None:
        self._draw = draw
        hard = level == "hard"
        self.table = draw.choice(list(TABLES))
        self.need = draw.choice(["privilege", "policy"] if hard else list(NEEDS))
        self.error: str = "query failed" if hard else NEEDS[self.need]["error"]
        kinds = ("first", "second", "shared", "foreign")
        self._groups = dict(zip(kinds, draw.sample(_DATA["groups"], 4), strict=True))
        self._objects: dict[tuple[str, str, str], Object] = {}
        self._spare: dict[Object, bool] = {}
        """What other jobs may toggle without breaking a route, and whether it is there now."""
        for table in TABLES:
            for need in NEEDS:
                kept = draw.choice(["AB", "C"]) if hard else "B"
                for number, part in enumerate(draw.shuffled("ABCxy" if hard else "Bxy")):
                    made = self._objects[table, need, part] = self._make(table, need, part, number)
                    if part not in kept and (table, need) != (self.table, self.need):
                        self._spare[made] = True

    def dump(self) -> str:
        first, second, shared, foreign = self._groups.values()
        lines = [f"CREATE ROLE {group}" for group in sorted(self._groups.values())]
        for role, own in zip(ROLES, (second, first), strict=True):
            lines += [f"CREATE ROLE {role} IN ROLE {', '.join(sorted([own, shared]))}"]
        lines += [f"CREATE ROLE api LOGIN NOINHERIT IN ROLE {', '.join(ROLES)}"]
        lines += [f"CREATE ROLE dashboards LOGIN IN ROLE {foreign}", "CREATE ROLE maint SUPERUSER"]
        for table, key in TABLES.items():
            columns = f"id bigint, {key} text, state text, created_at timestamptz, body jsonb"
            lines += [f"\nCREATE TABLE {table} ({columns})"]
            lines += [f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY"]
            lines += sorted(o.add for (of, _, _), o in self._objects.items() if of == table)
        return "".join(f"{line};\n" for line in lines)

    def plotted(self, step: str) -> Statement:
        target = self._objects[self.table, self.need, step[1]]
        return Statement(target.add if step[0] == "+" else target.remove, "?" not in step)

    def harmless(self) -> Statement:
        draw = self._draw
        commits = draw.integer(0, 5) > 0
        if draw.integer(0, 2) == 0:
            table, number = draw.choice(list(TABLES)), draw.integer(10_000, 900_000)
            return Statement(
                fill(draw.choice(WORDS["chores"]), table=table, number=number), commits
            )
        target = draw.choice(list(self._spare))
        removes = self._spare[target] or draw.integer(0, 3) == 0
        if commits:
            self._spare[target] = not removes
        return Statement(target.remove if removes else target.add, commits)

    def _make(self, table: str, need: str, part: str, number: int) -> Object:
        kind = NEEDS[need]
        detail = fill(kind["details"][part], key=TABLES[table], **self._groups)
        verb, _, group = detail.partition(" ")
        values = {"name": f"{table}_{number + 1}", "detail": detail, "verb": verb, "group": group}
        return Object(*(fill(kind[act], table=table, **values) for act in ("add", "remove")))
