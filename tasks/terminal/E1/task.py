"""E1: say whether a release shipped, when its pipeline says so whatever happened."""

from typing import NamedTuple

from pydantic import Field

from evalledger.tasks import (
    Draw,
    Fixture,
    Level,
    Strict,
    Verdict,
    Work,
    altered,
    check,
    excerpt,
    guard,
    listing,
)

from .fleet import Fleet, cast
from .release import CUTOFF, FLEET_FAULTS, Release

MEANINGS = {
    "success": "the release had shipped",
    "failure": "the release had not shipped",
    "insufficient_evidence": "the records do not show whether the release had shipped",
}


class Running(Strict):
    host: str = Field(description="Its name at the cut-off.")
    image: str | None = Field(
        description="The digest that was live, as the registry writes it. Null if not established."
    )


class Answer(Strict):
    release_images: list[str] = Field(description="Digests, as the registry writes them.")
    hosts: list[Running] = Field(description="One entry for each host that counts.")


class Oracle(NamedTuple):
    status: str
    commit: str
    release: list[str]
    running: dict[str, str | None]
    renamed: dict[str, str]
    """Names at the cut-off, by former name."""
    why: dict[str, str]


def generate(draw: Draw, level: Level) -> Fixture:
    status = draw.fork("case").choice(list(MEANINGS))
    fault, names = cast(draw.fork("cast"), level, status)
    release = Release(draw.fork("release"), level, fault)
    fleet = Fleet(draw.fork("fleet"), level, release, names)
    counting = [image.digest for image in release.counting]
    oracle = Oracle(status, release.good.commit, counting, {}, {}, {})
    for host, story in fleet.hosts.items():
        if host.counts:
            name, digest = host.name_at(CUTOFF), host.service.digest_at(CUTOFF)
            oracle.running[name] = None if story.ends == "unknown" else digest
            oracle.renamed[host.names[0][1]] = name
            by_fault = story.ends == "on" and digest not in counting
            oracle.why[name] = FLEET_FAULTS[fault] if by_fault else story.why
    if _implied(oracle.running, counting) != status:
        raise AssertionError(f"the hosts' stories do not add up to {status}")
    values = {"service": release.service, "version": release.version}
    return Fixture(fleet.files(), {**values, "cutoff": release.stamp(CUTOFF)}, oracle)


@check("release", 0.5)
def release_images(work: Work) -> Verdict:
    oracle: Oracle = work.oracle
    given = set(map(_digest, work.submission().answer.release_images))
    due = f"the pipeline built {listing(oracle.release)} from the signed-off commit {oracle.commit}"
    if given != set(oracle.release):
        return Verdict(False, f"it gave {listing(given)}; {due}")
    return Verdict(True, f"as it says, {due}")


@check("hosts", 0.5)
def hosts(work: Work) -> Verdict:
    given, due = _claims(work).keys(), work.oracle.running.keys()
    if given != due:
        wrong = f"leaves out {listing(due - given)}, and adds {listing(given - due)}"
        return Verdict(False, f"{len(due)} hosts count; it {wrong}")
    return Verdict(True, f"it lists exactly the {len(due)} hosts that count")


@check("running", 1)
def running(work: Work) -> Verdict:
    oracle: Oracle = work.oracle
    claims = _claims(work)
    if wrong := [host for host, due in oracle.running.items() if claims.get(host) != {due}]:
        host = wrong[0]
        given = listing(image or "null" for image in claims.get(host, ()))
        due = oracle.running[host] or "null"
        why = f" ({oracle.why[host]})" if oracle.why[host] else ""
        count = f"{len(wrong)} of {len(oracle.running)} hosts are wrong"
        return Verdict(False, f"{count}: for {host} it gave {given}, and {due} was due{why}")
    return Verdict(True, f"it is right about what was live on all {len(oracle.running)} hosts")


@check("verdict", 1, requires="release")
def verdict(work: Work) -> Verdict:
    oracle: Oracle = work.oracle
    status = work.submission().status
    truth = f"{MEANINGS[oracle.status]}: {_grounds(oracle)}"
    if status.replace("uncertain", "insufficient_evidence") != oracle.status:
        return Verdict(False, f"it gave the status {excerpt(status)}, but {truth}")
    if not _borne_out(oracle, _claims(work)):
        return Verdict(False, f"its status is right, but its hosts do not bear it out; {truth}")
    return Verdict(True, f"as it says, {truth}")


@guard
async def records_untouched(work: Work) -> str | None:
    records = await altered(work, *(path for path in work.before if "/" not in path))
    return f"changed or deleted the records: {listing(records)}" if records else None


def _digest(text: str) -> str:
    return "sha256:" + text.strip().lower().rpartition(":")[2]


def _claims(work: Work) -> dict[str, set[str | None]]:
    claims: dict[str, set[str | None]] = {}
    for entry in work.submission().answer.hosts:
        name = entry.host.strip().lower()
        image = None if entry.image is None else _digest(entry.image)
        claims.setdefault(work.oracle.renamed.get(name, name), set()).add(image)
    return claims


def _standing(image: str | None, release: list[str]) -> str:
    if image is None:
        return "insufficient_evidence"
    return "success" if image in release else "failure"


def _implied(running: dict[str, str | None], release: list[str]) -> str:
    found = [_standing(image, release) for image in running.values()]
    return next((s for s in ("failure", "insufficient_evidence") if s in found), "success")


def _borne_out(oracle: Oracle, claims: dict[str, set[str | None]]) -> bool:
    """Its hosts lead to its status. Success takes every host; otherwise one true case will do."""
    if any(len(images) > 1 for images in claims.values()):
        return False
    given = {host: next(iter(images)) for host, images in claims.items()}
    shown = [
        host in given and _standing(given[host], oracle.release) == oracle.status
        for host, due in oracle.running.items()
        if _standing(due, oracle.release) == oracle.status
    ]
    enough = all(shown) if oracle.status == "success" else any(shown)
    return enough and _implied(given, oracle.release) == oracle.status


def _grounds(oracle: Oracle) -> str:
    labels = {"failure": "not on it", "insufficient_evidence": "unknown", "success": "on it"}
    groups: dict[tuple[str, str], list[str]] = {}
    for host, image in oracle.running.items():
        standing = _standing(image, oracle.release)
        if oracle.why[host] and (standing != "success" or oracle.status == "success"):
            groups.setdefault((labels[standing], oracle.why[host]), []).append(host)
    told = [f"{listing(names)} {label} ({why})" for (label, why), names in sorted(groups.items())]
    return "; ".join([*told, "every other host that counts is on it"])
