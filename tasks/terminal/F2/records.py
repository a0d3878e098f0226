"""The workspace's files."""

from hashlib import sha256

from evalledger.tasks import Draw, fill

from .contents import HIDDEN, WORDS
from .incident import NOON, Incident
from .share import DAY


def files(draw: Draw, incident: Incident) -> dict[str, str | bytes]:
    share = incident.share
    manifest = [
        f"# taken {share.stamp(share.inventory)}",
        "path\tsize\tsha256",
        *(
            f"{path}\t{len(data)}\t{sha256(data).hexdigest()}"
            for path, data in share.copies[share.inventory].items()
        ),
    ]
    journal = ["time\tuser\tsession\taction\tpath\tto\tsize\tsha256", *share.journal]
    revisions = draw.sample(WORDS["revisions"], len(incident.runs))
    first = draw.integer(20, 80)
    log = []
    for n, (start, run) in enumerate(incident.runs):
        installed = share.stamp(start - draw.integer(5, 20))
        log += [
            f"{installed} installed revision r{first + n}: {revisions[n][0]}",
            f"{share.stamp(start)} run started, session {run.session}",
            f"{share.stamp(start + 4)} run finished, no errors",
        ]
    return {
        **{f"share/{path}": data for path, data in share.present().items()},
        "INCIDENT.md": _notes(draw, incident, first, [said for _, said in revisions]),
        "records/manifest.tsv": "\n".join(manifest) + "\n",
        "records/journal.tsv": "\n".join(journal) + "\n",
        "records/sweeper.log": "\n".join(log) + "\n",
    }


def _notes(draw: Draw, incident: Incident, first: int, changes: list[str]) -> str:
    middle = len(changes) // 2
    values = {
        "day": incident.share.stamp(NOON)[:10],
        "next": incident.share.stamp(NOON + DAY)[:10],
        "suspect": f"r{first + middle}",
    }
    if not incident.hard:
        return fill(HIDDEN["incident-standard.md"], **values)
    faulty = [run.faulty for _, run in incident.runs]
    (guilty,) = (change for n, change in enumerate(changes) if faulty[n] and n != middle)
    cleared, other = draw.sample([change for n, change in enumerate(changes) if not faulty[n]], 2)
    return fill(HIDDEN["incident-hard.md"], guilty=guilty, cleared=cleared, other=other, **values)
