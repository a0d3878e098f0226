"""The workspace's files."""

from evalledger.tasks import Draw, fill

from .contents import HIDDEN
from .incident import NOON, Incident
from .share import DAY, size_and_digest


def files(draw: Draw, incident: Incident) -> dict[str, str | bytes]:
    share, revision = incident.share, f"r{draw.integer(20, 80)}"
    inventory = share.copies[share.inventory].items()
    installed = share.stamp(NOON - draw.integer(5, 20))
    log = [f"{installed} installed revision {revision}: rewrite the reading of expiry marks"]
    for start, run in incident.runs:
        log += [
            f"{share.stamp(start)} run started, session {run.session}",
            f"{share.stamp(start + 4)} run finished, no errors",
        ]
    written: dict[str, str | bytes] = {
        **{f"share/{path}": data for path, data in share.present().items()},
        "INCIDENT.md": fill(
            HIDDEN["incident-hard.md" if incident.hard else "incident-standard.md"],
            day=share.stamp(NOON)[:10],
            next=share.stamp(NOON + DAY)[:10],
            suspect=revision,
        ),
        "records/manifest.tsv": _lines(
            f"# taken {share.stamp(share.inventory)}",
            "path\tsize\tsha256",
            *("\t".join((path, *size_and_digest(data))) for path, data in inventory),
        ),
        "records/journal.tsv": _lines(
            "change\ttime\tuser\tsession\taction\tpath\tto\tsize\tsha256", *share.journal
        ),
        "records/sweeper.log": _lines(*log),
    }
    if incident.hard:
        written["docs/sweeper.md"] = HIDDEN["sweeper.md"]
        written["records/marks.tsv"] = _lines("time\tuser\taction\tpath\tlast_day", *share.marks)
    return written


def _lines(*lines: str) -> str:
    return "\n".join(lines) + "\n"
