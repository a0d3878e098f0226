"""What is left of the incident: logs with a gap in one of them, a chat and the documents."""

from evalledger.tasks import Draw, Level, fill

from .incident import Incident
from .logs import SECOND, Log, clock
from .schema import HIDDEN, TABLES, WORDS

HIDING = {"standard": ("runner", "pooler"), "hard": ("runner",)}
HARMLESS = {
    "standard": ("another-runner", "near-runner", "near-pooler"),
    "hard": ("another-runner", "near-runner", "near-pooler", "half-the-job"),
}


def cut_gap(draw: Draw, incident: Incident, kind: str) -> Log:
    """By the raw stamps, a gap that hides the cause seems to miss it, and a near one to hide it."""
    trigger, logs = incident.trigger, incident.logs
    if kind == "another-runner":
        log = logs[draw.choice([name for name in incident.runners if name != trigger.runner])]
    else:
        log = logs["pooler" if kind.endswith("pooler") else trigger.runner]
    side = 1 if logs["db"].error(trigger.committed) > log.error(trigger.committed) else -1
    length = draw.integer(220, 290) * SECOND
    edge = trigger.committed + side * draw.integer(13, 16) * SECOND
    if kind == "half-the-job":
        ends = [trigger.committed - length, trigger.committed]
    else:
        ends = [edge, edge + (side if kind.startswith("near") else -side) * length]
    log.lost = range(min(ends), max(ends))
    return log


def files(draw: Draw, level: Level, incident: Incident) -> dict[str, str | bytes]:
    runners = [f"| {name} | {address} | runs jobs |" for name, address in incident.runners.items()]
    routes = [
        f"| `GET /{table}/KEY` | `SELECT * FROM {table} WHERE {key} = $1` |"
        for table, key in TABLES.items()
    ]
    found: dict[str, str | bytes] = {
        "README.md": fill(
            HIDDEN["README.md"], runners="\n".join(runners), routes="\n".join(routes)
        ),
        "schema.sql": incident.schema.dump(),
        "chat.txt": _chat(draw, incident),
    }
    for log in incident.logs.values():
        found |= log.files(loses_a_file=level == "standard")
    return found


def _chat(draw: Draw, incident: Incident) -> str:
    names = {"table": incident.schema.table, "release": incident.release, "config": incident.config}
    lines = []
    for message in WORDS["chat"]:
        seconds, text = fill(message, **names).split(" ", 1)
        time = clock(incident.onset + int(seconds) * SECOND)[:5]
        lines.append(f"{time} UTC <{draw.choice(WORDS['handles'])}> {text}\n")
    return "".join(lines)
