"""Which snapshots belong together."""

DEFAULT_VOLUME = "main"


def canonical(name):
    return name.lower().rstrip("/")


def volume_of(snapshot):
    return canonical(snapshot.volume or DEFAULT_VOLUME)


def split(snapshots):
    """A (volume, snapshots) pair for each volume. The snapshots stay in order."""
    groups = {}
    for snapshot in snapshots:
        groups.setdefault(volume_of(snapshot), []).append(snapshot)
    return list(groups.items())
