"""An incremental snapshot is of no use without its base."""


def with_bases(names, snapshots):
    by_name = {snapshot.name: snapshot for snapshot in snapshots}
    kept, waiting = set(names), sorted(names)
    while waiting:
        snapshot = by_name[waiting.pop()]
        if _needs_base(snapshot) and snapshot.base in by_name and snapshot.base not in kept:
            kept.add(snapshot.base)
            waiting.append(snapshot.base)
    return kept


def _needs_base(snapshot):
    return snapshot.state != "failed"
