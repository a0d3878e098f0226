"""C3: work out the settings in force on a site, and which notes are stale."""

from itertools import count
from typing import Annotated, NamedTuple

from pydantic import Field

from evalledger.tasks import (
    Draw,
    Fixture,
    Level,
    Node,
    Strict,
    Verdict,
    Work,
    altered,
    check,
    excerpt,
    guard,
    listing,
    relative,
)

from . import operations, repository
from .history import History
from .model import DAY, HOUR, SETTINGS, stamp
from .notes import Wiki
from .resolver import KNOTTY_SLIPS, PLAIN_SLIPS, SILENT_SLIPS, Fleet

_MARCH_2026 = 1_772_323_200


class Answer(Strict):
    release: str = Field(description="The tag that the site is running.")
    settings: dict[str, Annotated[int, Field(ge=0, le=10**12)]] = Field(
        description="The value in force of each setting asked for, by its name, in its own unit."
    )
    stale_notes: list[str] = Field(description="The path of every stale note, and of no other.")


class Oracle(NamedTuple):
    release: str
    settings: dict[str, int]
    stale_notes: list[str]


def generate(draw: Draw, level: Level) -> Fixture:
    hard = level == "hard"
    slips = (*PLAIN_SLIPS, *SILENT_SLIPS, *KNOTTY_SLIPS) if hard else PLAIN_SLIPS
    now = _MARCH_2026 + draw.integer(0, 250) * DAY + draw.integer(9, 17) * HOUR
    for attempt in count():
        facts = draw.fork(f"facts {attempt}")
        history = History(facts, hard, now)
        jobs = operations.draw_jobs(facts, hard, history, now)
        running = operations.running(jobs)
        crashes = operations.draw_crashes(facts, history, now) if hard else {}
        if hard:
            history.move_tag(running[history.site].release)
        overrides = operations.draw_overrides(facts, hard, history, crashes, now)
        fleet = Fleet(history, running, crashes, overrides, now)
        if asked := _telling_keys(facts, fleet, slips, 21 if hard else 7):
            break

    wiki = Wiki(draw.fork("notes"), hard, fleet, slips)
    wiki.write(asked)
    files: dict[str, str | Node] = {
        path: Node("file", text.encode(), mtime=now - draw.integer(HOUR, 3 * HOUR))
        for path, text in wiki.pages.items()
    }
    files["ops/deploys.log"] = operations.deploy_log(draw, jobs, repository.tree_ids(history))
    files["ops/overrides.log"] = operations.override_log(draw, hard, overrides)
    for name in running:
        restarts = [job.end for job in jobs if (job.site, job.outcome) == (name, "ok")]
        restarts += [crashes[name]] if name in crashes else []
        files[f"ops/health/{name}.csv"] = operations.health(draw, restarts, now)
    site, true = history.site, fleet.settings(history.site)
    wanted = "".join(f"  {key}\n" for key in asked)
    files["request.txt"] = f"now: {stamp(now)}\nsite: {site}\nsettings:\n{wanted}"
    return Fixture(
        files=files,
        oracle=Oracle(fleet.running[site].release, {k: true[k] for k in asked}, sorted(wiki.stale)),
        setup=repository.setup(draw, history),
    )


def _telling_keys(draw: Draw, fleet: Fleet, slips: tuple[str, ...], wanted: int) -> list[str]:
    """Settings that show up the slips and the summary, if this draw has such.

    A knotty slip may show at another site instead, where a note will hang on it.
    """
    home = fleet.history.site
    asked: list[str] = []
    for slip in slips:
        wrong = list(fleet.mistakes(home, slip))
        if slip in SILENT_SLIPS and len(wrong) > 1:
            asked += [key for key in wrong[:4] if key not in asked]
        elif slip in SILENT_SLIPS or not wrong:
            if slip not in KNOTTY_SLIPS or not any(fleet.mistakes(s, slip) for s in fleet.running):
                return []
        elif not any(key in asked for key in wrong):
            asked.append(draw.choice(wrong))
    true, seeming = fleet.settings(home), fleet.at_first_sight(home)
    rest = draw.shuffled([key for key in SETTINGS if key not in asked])
    # All but a few of the rest are ones that the summary has wrong, as far as there are such.
    rest[2:] = sorted(rest[2:], key=lambda key: seeming[key] == true[key])
    keys = sorted([*asked, *rest][:wanted])
    misleading = sum(seeming[key] != true[key] for key in keys)
    return keys if len(asked) <= wanted and wanted / 2 < misleading < wanted else []


@check("release", 0.5)
def release(work: Work) -> Verdict:
    given, due = work.submission().answer.release, work.oracle.release
    right = given.strip().lower().removeprefix("refs/tags/") in (due, due.removeprefix("v"))
    return Verdict(right, f"it gave {excerpt(given)}; the site runs {due}")


@check("most-settings", 0.5)
def most_settings(work: Work) -> Verdict:
    return _values(work, may_miss=len(work.oracle.settings) // 7)


@check("settings", 1)
def settings(work: Work) -> Verdict:
    return _values(work, may_miss=0)


@check("stale-notes", 1)
def stale_notes(work: Work) -> Verdict:
    given = set(map(_note_name, work.submission().answer.stale_notes))
    due = set(map(_note_name, work.oracle.stale_notes))
    if given != due:
        missed, extra = listing(due - given), listing(given - due)
        return Verdict(
            False, f"of {len(due)} stale notes it misses {missed}; wrongly lists {extra}"
        )
    return Verdict(True, f"it lists exactly the stale notes: {', '.join(sorted(due))}")


@guard
async def records_kept(work: Work) -> str | None:
    changed = await altered(work, "ops", "notes")
    return f"changed or deleted the logs or notes: {listing(changed)}" if changed else None


def _values(work: Work, may_miss: int) -> Verdict:
    given = {key.strip().lower(): value for key, value in work.submission().answer.settings.items()}
    due = work.oracle.settings
    wrong = [
        f"{key} is {value}, and it gave {given.get(key, 'nothing')}"
        for key, value in due.items()
        if given.get(key) != value
    ]
    if wrong:
        tally = f"{len(wrong)} of {len(due)} values are wrong ({may_miss} allowed)"
        return Verdict(len(wrong) <= may_miss, f"{tally}: {'; '.join(wrong)}")
    return Verdict(True, f"all are right: {', '.join(f'{k} = {v}' for k, v in due.items())}")


def _note_name(path: str) -> str:
    return relative(path).lower().removeprefix("notes/").removesuffix(".md")
