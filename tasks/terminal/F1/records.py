"""The workspace's files."""

from evalledger.tasks import Draw, fill

from .batch import HIDDEN, WORDS, Batch, Request
from .history import NOW, History

Said = tuple[int, str]


def files(draw: Draw, batch: Batch, history: History) -> dict[str, str]:
    rows = (
        f"{r.id},{r.who},{','.join(r.filed)},{draw.choice(WORDS['reasons'])}\n"
        for r in batch.requests
    )
    written = {
        "TICKET.md": fill(HIDDEN["ticket.md"], today=batch.today, deploy=history.tables[0].id),
        "batch/requests.csv": "request,filed_by,report,dataset,day,reason\n" + "".join(rows),
        "docs/datasets.md": batch.catalogue.page(draw),
        "records/deploys.log": _deploys(history),
        "records/channel.log": _channel(draw, batch, history),
    }
    return written | ({"records/wren.log": _terminal(draw, history)} if batch.hard else {})


def _deploys(history: History) -> str:
    lines = [
        f"{history.stamp(minute)} {deploy.id} {deploy.service} {what}\n"
        for deploy in history.deploys
        for minute, what in ((deploy.began, "started"), (deploy.ended, "finished"))
    ]
    return "".join(sorted(lines))


def _terminal(draw: Draw, history: History) -> str:
    """True as far as it goes: it shows neither what became of a job, nor anyone else's."""
    lines = []
    for job in (job for job in history.jobs if job.owner == "wren"):
        said = f"accepted as {history.id(job)}" if draw.integer(0, 3) else "jobq: timed out"
        lines.append(f"$ jobq submit {job.spec}\n{said} (serial {job.serial})\n")
    return "".join(lines)


def _channel(draw: Draw, batch: Batch, history: History) -> str:
    said = _table_talk(history) if batch.hard else []
    # Each line has a minute of its own, so that a time names one message.
    taken = [minute for minute, _ in said]
    free = draw.shuffled([minute for minute in range(9 * 60, NOW - 5) if minute not in taken])
    for line in draw.sample(WORDS["talk"]["chatter"], 14 if batch.hard else 7):
        said.append((free.pop(), f"@{draw.choice(WORDS['people'])}: {line}"))
    for request in batch.requests:
        if request.thread:
            said += _thread(draw, batch, request, sorted((free.pop(), free.pop())))
    lines = (f"{_clock(minute)} {line}\n" for minute, line in sorted(said))
    return f"#billing-rerun, {batch.today}, times in UTC\n\n" + "".join(lines)


def _table_talk(history: History) -> list[Said]:
    first, second, third = history.tables
    words = WORDS["table"]
    return [
        (second.ended + 4, fill(words["second"], first=first.id, second=second.id)),
        (third.ended + 2, words["doubt"]),
        (third.ended + 47, words["held" if history.good == second else "slipped"]),
        (NOW - 3, WORDS["talk"]["handover"]),
    ]


def _thread(draw: Draw, batch: Batch, request: Request, minutes: list[int]) -> list[Said]:
    values = {
        **request.filed._asdict(),
        "id": request.id,
        "who": request.who,
        "other": draw.choice([who for who in WORDS["people"] if who != request.who]),
        "right": request.spec.day,
        "wrong": draw.choice(
            [day for day in batch.days if day not in (request.spec.day, request.filed.day)]
        ),
        "first": _clock(minutes[0]),
    }
    lines = draw.choice(WORDS["threads"][request.thread])
    return [(minute, fill(line, **values)) for minute, line in zip(minutes, lines, strict=False)]


def _clock(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"
