"""Draws the deploys, the crashes and the overrides, and writes their logs.

Each kind of event has its own minutes of the hour, so no answer hangs on a tie.
"""

from typing import NamedTuple

from evalledger.tasks import Draw

from .history import History
from .model import CATALOGUE, DAY, HOUR, MINUTE, SETTINGS, Override, Running, stamp


class Job(NamedTuple):
    start: int
    site: str
    outcome: str
    """ok, failed, aborted or plan."""
    release: str = ""
    undoes: "Job | None" = None

    @property
    def end(self) -> int:
        return self.start + 9 * MINUTE


def draw_jobs(draw: Draw, hard: bool, history: History, now: int) -> list[Job]:
    earlier, tags = list(history.releases.values())[:-3], list(history.releases)
    releases = dict(zip("BCDH", [*tags[-3:], history.hotfix.tag], strict=True))
    endings = CATALOGUE["endings"]["hard" if hard else "standard"]

    def start(time: int) -> int:
        return time // HOUR * HOUR + draw.integer(31, 49) * MINUTE

    jobs = []
    for site in history.head.revision.sites.values():
        for release in earlier:
            time = release.time + draw.integer(2, 20) * HOUR
            if outcome := draw.choice(["plan", "failed", "", ""]):
                jobs.append(Job(start(time), site.name, outcome, release.tag))
            jobs.append(Job(start(time + HOUR), site.name, "ok", release.tag))
        steps = (
            CATALOGUE["endings"]["up_to_date"] if site.env == "staging" else draw.choice(endings)
        )
        hours = sorted(draw.sample(range(30, 8 * 24), len(steps)), reverse=True)
        last: list[Job] = []
        for step, ago in zip(steps, hours, strict=True):
            what, outcome = step.split()
            undoes = last[int(what)] if what.isdigit() else None
            time = start(now - ago * HOUR)
            last.append(Job(time, site.name, outcome, releases.get(what, ""), undoes))
        jobs += last
    return sorted(jobs, key=lambda job: job.start)


def running(jobs: list[Job]) -> dict[str, Running]:
    sites: dict[str, Running] = {}
    before: dict[Job, str] = {}
    for job in jobs:
        if job.outcome == "ok":
            before[job] = sites[job.site].release if job.site in sites else ""
            sites[job.site] = Running(before[job.undoes] if job.undoes else job.release, job.end)
    return sites


def deploy_log(draw: Draw, jobs: list[Job], trees: dict[str, str]) -> str:
    ids = {job: f"D-{n}" for n, job in enumerate(jobs, draw.integer(200, 800))}
    lines = []
    for job, id in ids.items():
        if job.undoes:
            what = f"rollback of={ids[job.undoes]}"
        else:
            what = f"deploy release={job.release} tree={trees[job.release]}"
        mode, outcome = ("plan", "ok") if job.outcome == "plan" else ("apply", job.outcome)
        by = draw.choice(CATALOGUE["operators"])
        lines.append(f"{stamp(job.start)} {id} start {what} site={job.site} by={by} mode={mode}\n")
        lines.append(f"{stamp(job.end)} {id} end {outcome}\n")
    return "".join(sorted(lines))


def draw_crashes(draw: Draw, history: History, now: int) -> dict[str, int]:
    """Hours after the last job, so the fall in the counters is plain."""
    others = [site for site in history.head.revision.sites if site != history.site]
    sites = history.site, *draw.sample(others, 2)
    return {site: now - draw.integer(8, 24) * HOUR + 45 * MINUTE for site in sites}


def health(draw: Draw, restarts: list[int], now: int) -> str:
    """A site's hourly readings. The counters are the only trace of a crash."""
    rows, rate = ["time,p95_ms,accepted,bounced\n"], draw.integer(4000, 9000)
    accepted = rate * draw.integer(30, 90)
    for time in range(now - 9 * DAY, now + 1, HOUR):
        since = [time - restart for restart in restarts if 0 < time - restart < HOUR]
        noise = draw.integer(0, 999)
        accepted = (rate + noise) * min(since) // HOUR if since else accepted + rate + noise
        rows.append(f"{stamp(time)},{120 + noise % 83},{accepted},{accepted // 417}\n")
    return "".join(rows)


def draw_overrides(
    draw: Draw, hard: bool, history: History, crashes: dict[str, int], now: int
) -> list[Override]:
    protected = history.head.revision.protected
    keys = draw.sample([key for key in SETTINGS if key not in protected], 16 if hard else 13)
    sites = history.head.revision.sites
    scopes = ["all", *(f"region:{region}" for region in CATALOGUE["regions"])] * 2
    scopes += [f"site:{name}" for name in (*sites, history.site)]
    # The readings date a crash only to the hour, so nothing is set in that hour.
    unclear = [(now - crash) // HOUR + 1 for crash in crashes.values()]
    agos = draw.sample([ago for ago in range(2, 9 * 24) if ago not in unclear], 90 if hard else 30)
    overrides = []
    if hard:
        # One request, once, for what cannot be had.
        key, at = draw.choice(protected), now - agos.pop() * HOUR + 7 * MINUTE
        overrides.append(Override(key, SETTINGS[key].any_value(draw), "all", at, 240, sticky=True))
    for ago in agos:
        key, hour = draw.choice(keys), now - ago * HOUR
        hours = draw.choice([6, 12, 24, 36, 48, 72, 96, 120, 168, 240, 336])
        override = Override(
            key,
            SETTINGS[key].any_value(draw),
            draw.choice(scopes),
            hour + draw.integer(1, 14) * MINUTE,
            hours,
            sticky=draw.integer(0, 1) == 0,
        )
        later = hour + draw.integer(1, min(ago - 1, hours + 12)) * HOUR + 20 * MINUTE
        roll = draw.integer(0, 7)
        if roll == 0:
            override = override._replace(cleared=later)
        elif roll < 3 and hard and hours < 168:
            override = override._replace(extended=(later, draw.choice([120, 168, 240])))
        overrides.append(override)
    return sorted(overrides, key=lambda override: override.at)


def override_log(draw: Draw, hard: bool, overrides: list[Override]) -> str:
    def ttl(hours: int) -> str:
        return f"ttl={hours // 24}d" if hours * HOUR > 2 * DAY else f"ttl={hours}h"

    events = []
    for number, override in enumerate(overrides, draw.integer(100, 700)):
        what = f"set {override.key}={override.value} scope={override.scope} {ttl(override.hours)}"
        reason = f'reason="{draw.choice(CATALOGUE["override_reasons"])}"'
        events.append((override.at, number, f"{what}{' sticky' * override.sticky} {reason}"))
        if override.cleared:
            events.append((override.cleared, number, "clear"))
        if override.extended:
            events.append((override.extended[0], number, f"extend {ttl(override.extended[1])}"))
    offsets = {name: draw.choice([-8, -5, 0, 2, 9]) * hard for name in CATALOGUE["operators"]}
    lines = []
    for time, number, what in sorted(events):
        by = draw.choice(CATALOGUE["operators"])
        lines.append(f"{stamp(time, offsets[by])} O-{number} {what} by={by}\n")
    return "".join(lines)
