"""The workspace's files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from evalledger.tasks import Draw, fill

from .events import Events, Message
from .project import Project, Wave
from .wording import TEXTS, WORDS


def number(draw: Draw, messages: Sequence[Message]) -> dict[Message, str]:
    """Ids, in the order of time."""
    ordered = sorted(messages, key=lambda message: message.when)
    numbers = accumulate((draw.integer(1, 9) for _ in ordered), initial=draw.integer(1000, 5000))
    return {message: f"m{n}" for message, n in zip(ordered, numbers, strict=False)}


def plan(project: Project) -> dict[str, str]:
    waves, teams = project.waves, project.teams
    steps = (
        fill(TEXTS["step.md"], number=number, **step._asdict())
        for number, step in enumerate(project.steps, 1)
    )
    return {
        "RUNBOOK.md": fill(TEXTS["RUNBOOK.md"], steps="".join(steps).rstrip()),
        "plan/waves.csv": _csv(
            ",".join(["wave", *Wave._fields[1:-1]]), (wave[:-1] for wave in waves)
        ),
        "plan/settings.csv": _csv(
            ",".join(["step", *(wave.name for wave in waves)]),
            ([step.name, *(wave.settings[step.name] for wave in waves)] for step in project.steps),
        ),
        "plan/teams.csv": _csv(
            "team,lead,deputy", ((name, team.lead, team.deputy) for name, team in teams.items())
        ),
        "plan/away.csv": _csv(
            "who,from,to",
            sorted((t.lead, t.booked[0], max(*t.booked, *t.handed_back)) for t in teams.values()),
        ),
    }


def handover(project: Project, ticked: Sequence[str]) -> str:
    wave = project.ours
    return fill(
        TEXTS["HANDOVER.md"],
        wave=wave.name,
        driver=wave.driver,
        ticket=wave.ticket,
        day=project.handover,
        done="\n".join(f"- [x] {name}" for name in ticked),
        open="\n".join(
            f"- [ ] `cutover run {s.name} --wave {wave.name} --{s.option} {wave.settings[s.name]}`"
            for s in project.steps[len(ticked) :]
        ),
    )


def records(
    draw: Draw, project: Project, events: Events, ids: Mapping[Message, str]
) -> dict[str, str]:
    files = defaultdict[str, str](str)
    for wave in project.waves:
        files[f"tickets/{wave.ticket}.md"] = (
            f"# {wave.ticket}: Migrate {wave.name}\n\nStatus: in progress\n"
            f"Driver: {wave.driver}\n\n## Comments\n\n"
        )
    for id, request in events.requests.items():
        files[f"tickets/{id}.md"] = (
            f"# {id}: {fill(draw.choice(WORDS['requests']), step=request.about)}\n\n"
            f"Status: closed {request.closed:%Y-%m-%d %H:%M}\n"
            f"Raised by: {draw.choice(project.colleagues)}\n\n## Outcome\n\n"
            f"{draw.choice(WORDS[request.outcome])}\n"
        )
    for message, id in ids.items():
        in_chat = message.place in WORDS["channels"]
        day = message.when.date()
        path = f"chat/{message.place}/{day}.log" if in_chat else f"tickets/{message.place}.md"
        reply = f" re {ids[message.parent]}" if message.parent else ""
        files[path] += (
            f"{message.when:%Y-%m-%d %H:%M} {id} {message.author}{reply}: {message.text}\n"
        )
    return dict(sorted(files.items()))


def _csv(head: str, rows: Iterable[Iterable[object]]) -> str:
    return "".join(f"{line}\n" for line in (head, *(",".join(map(str, row)) for row in rows)))
