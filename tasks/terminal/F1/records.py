"""The workspace's files."""

from evalledger.tasks import Draw, fill

from .batch import CHANNEL, HIDDEN, WORDS, Batch, Request
from .history import NOW, History

Said = tuple[int, str]


def files(draw: Draw, batch: Batch, history: History) -> dict[str, str]:
    rows = (f"{r.id},{r.who},{','.join(r.filed)},{r.reason}\n" for r in batch.requests)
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
        f"{history.stamp(minute, minute * 37 % 60)} {deploy.id} {deploy.service} {what}\n"
        for deploy in history.deploys
        for minute, what in ((deploy.began, "started"), (deploy.ended, "finished"))
    ]
    return "".join(sorted(lines))


def _terminal(draw: Draw, history: History) -> str:
    """True as far as it goes: it shows neither what became of a job, nor anyone else's."""
    words = WORDS["terminal"]
    typed = [(60 * draw.integer(7 * 60, NOW - 10), aside) for aside in words["asides"]]
    for (start, end), ending in zip(history.proofs, draw.shuffled(["off", "dropped"]), strict=True):
        typed += [(60 * start, words["on"]), (60 * end + 59, words[ending])]
    sent = []
    for job in (job for job in history.jobs if job.owner == "wren"):
        said = f"accepted as {history.id(job)}" if draw.integer(0, 3) else "jobq: timed out"
        lines = f"$ jobq submit {job.spec}\n{said} (serial {job.serial})"
        sent.append((60 * job.minute + job.second, lines))
    # Of a job and a switch in the same second, the switch to `on` is first, and any other last.
    order = sorted([*sent, *typed], key=lambda step: (step[0], step[1] != words["on"]))
    return "Logged in as wren.\n" + "".join(f"{lines}\n" for _, lines in order)


def _channel(draw: Draw, batch: Batch, history: History) -> str:
    said = _table_talk(history) if batch.hard else []
    chatter = draw.sample(CHANNEL["talk"]["chatter"], 14 if batch.hard else 7)
    talks = [[f"@{draw.choice(WORDS['people'])}: {line}"] for line in chatter]
    talks += [_thread(draw, batch, request) for request in batch.requests if request.thread]
    # Each talk has five minutes to itself, so that a reply plainly answers the line above it.
    busy = {minute // 5 for minute, _ in said}
    slots = [5 * n for n in range(9 * 12, NOW // 5) if n not in busy]
    mornings, afternoons = draw.shuffled(slots[:24]), draw.shuffled(slots[48:])
    for first, later in (talk for talk in talks if talk[-1].startswith("later ")):
        said += [(mornings.pop(), first), (afternoons.pop(), later.removeprefix("later "))]
    free = draw.shuffled([*mornings, *slots[24:48], *afternoons])
    for talk in (talk for talk in talks if not talk[-1].startswith("later ")):
        start = free.pop() + draw.integer(0, 2)
        said += zip((start, start + draw.integer(1, 2)), talk, strict=False)
    lines = (f"{minute // 60:02}:{minute % 60:02} {line}\n" for minute, line in sorted(said))
    return f"#billing-rerun, {batch.today}, times in UTC\n\n" + "".join(lines)


def _table_talk(history: History) -> list[Said]:
    first, second, third = history.tables
    words = CHANNEL["table"]
    return [
        (second.ended + 4, fill(words["second"], first=first.id, second=second.id)),
        (third.ended + 2, words["doubt"]),
        (third.ended + 47, words["held" if history.good == second else "slipped"]),
        (NOW - 3, CHANNEL["talk"]["handover"]),
    ]


def _thread(draw: Draw, batch: Batch, request: Request) -> list[str]:
    filed, right = (getattr(spec, request.changed) for spec in (request.filed, request.spec))
    values = {
        **request.filed._asdict(),
        "id": request.id,
        "who": request.who,
        "reason": request.reason,
        "other": draw.choice([who for who in WORDS["people"] if who != request.who]),
        "right": getattr(batch.spelt(request.spec), request.changed),
        "wrong": draw.choice(
            [c for c in batch.choices(request.changed) if c not in (filed, right)]
        ),
    }
    return [fill(line, **values) for line in request.thread]
