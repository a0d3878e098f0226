"""Whom an auditor trusts. The file is a C2SP tlog-policy, with `root` lines added."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, NamedTuple

from evalledger.ledger.crypto.keys import Verifier, WitnessKey
from evalledger.ledger.errors import BadInput

MAX_TRUST_BYTES = 1 << 20


class Witness(NamedTuple):
    key: WitnessKey
    url: str | None


class Group(NamedTuple):
    needed: int
    members: tuple[str, ...]


@dataclass
class Trust:
    logs: list[Verifier] = field(default_factory=list)
    """They sign checkpoints and nothing else. A key's name is its log's origin."""
    roots: list[Verifier] = field(default_factory=list)
    """They grant roles. Each is named ORIGIN/root."""
    witnesses: dict[str, Witness] = field(default_factory=dict)
    groups: dict[str, Group] = field(default_factory=dict)
    quorum: str | None = None

    @property
    def origin(self) -> str:
        """Of a trust in one log."""
        return self.logs[0].name

    @property
    def witness_keys(self) -> list[Verifier]:
        return [witness.key for witness in self.witnesses.values()]

    def key_lines(self) -> str:
        keys = [*(("log", key) for key in self.logs), *(("root", key) for key in self.roots)]
        return "".join(f"{use} {key.vkey}\n" for use, key in keys)

    def unknown_among(self, claimed: "Trust") -> list[Verifier]:
        """The keys that some evidence names as its own, and that are not trusted here."""
        pairs = (claimed.logs, self.logs), (claimed.roots, self.roots)
        return [key for named, ours in pairs for key in named if key.vkey not in _vkeys(ours)]

    def narrowed_to(self, claimed: "Trust") -> "Trust":
        """Our witnesses, with the keys of that one log."""
        return replace(self, logs=claimed.logs, roots=claimed.roots)

    def has_quorum(self, cosigners: Collection[Verifier]) -> bool:
        signed = _vkeys(cosigners)
        agree = {name for name, witness in self.witnesses.items() if witness.key.vkey in signed}
        for name, (needed, members) in self.groups.items():  # A group names only earlier ones.
            if len(agree.intersection(members)) >= needed:
                agree.add(name)
        return self.quorum in agree


def _vkeys(keys: Iterable[Verifier]) -> set[str]:
    return {key.vkey for key in keys}


def read_trust(path: Path) -> Trust:
    try:
        with path.open("rb") as file:
            return read_trust_from(file, str(path))
    except OSError as error:
        raise BadInput(f"The trust file {path} cannot be read: {error.strerror}.") from None


def read_trust_from(file: IO[bytes], name: str) -> Trust:
    try:
        if len(data := file.read(MAX_TRUST_BYTES + 1)) > MAX_TRUST_BYTES:
            raise ValueError("it is over 1 MiB")
        return parse_trust(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise BadInput(f"The trust file {name} is not UTF-8.", "Save it as UTF-8.") from None
    except ValueError as error:
        fix = "A publisher makes one with `ledger keys trust`."
        raise BadInput(f"{name} is not a trust file: {error}.", fix) from None


def parse_trust(text: str) -> Trust:
    """Raises ValueError."""
    trust = Trust()
    for number, line in enumerate(text.splitlines(), 1):
        if (words := line.split()) and not words[0].startswith("#"):
            try:
                _add(trust, words)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from None
    if not trust.logs:
        raise ValueError("it has no `log` line")
    if unpaired := {f"{log.name}/root" for log in trust.logs} ^ {root.name for root in trust.roots}:
        origin = min(unpaired).removesuffix("/root")
        raise ValueError(f"{origin} needs both a `log` line and a `root` line")
    # Left out, it would silently ask nothing of the witnesses.
    if trust.witnesses and trust.quorum is None:
        raise ValueError("it lists witnesses but has no `quorum` line")
    if trust.quorum == "none":
        trust.quorum = None
    return trust


def _add(trust: Trust, words: list[str]) -> None:
    def require_defined(name: str) -> None:
        if name not in trust.witnesses and name not in trust.groups:
            raise ValueError(f"{name} is not a witness or group of an earlier line")

    def require_new(name: str) -> None:
        if name == "none" or name in trust.witnesses or name in trust.groups:
            raise ValueError(f"the name {name} is taken")

    match words:
        case ["log", vkey] | ["log", vkey, _]:
            trust.logs.append(Verifier.from_vkey(vkey))
        case ["root", vkey]:
            trust.roots.append(Verifier.from_vkey(vkey))
        case ["witness", name, vkey, *url] if len(url) <= 1:
            require_new(name)
            key = WitnessKey.from_vkey(vkey)
            if any(key.public == other.key.public for other in trust.witnesses.values()):
                raise ValueError("that witness's key is listed twice")
            trust.witnesses[name] = Witness(key, url[0] if url else None)
        case ["group", name, threshold, *members] if members:
            require_new(name)
            taken = {member for group in trust.groups.values() for member in group.members}
            for member in members:
                require_defined(member)
                if member in taken:
                    raise ValueError(f"{member} would count twice")
                taken.add(member)
            named = {"any": 1, "all": len(members)}
            needed = int(threshold) if threshold.isdecimal() else named.get(threshold, 0)
            if not 1 <= needed <= len(members):
                raise ValueError(f"the threshold must be any, all, or 1 to {len(members)}")
            trust.groups[name] = Group(needed, tuple(members))
        case ["quorum", name] if trust.quorum is None:
            if name != "none":
                require_defined(name)
            trust.quorum = name
        case _:
            raise ValueError(
                "expected `log VKEY`, `root VKEY`, `witness NAME VKEY [URL]`, "
                "`group NAME K MEMBER...`, or one `quorum NAME`"
            )
