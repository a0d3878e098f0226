"""Deals a story to each open step, and keeps what that means for our wave."""

from typing import Any, NamedTuple

from evalledger.tasks import Draw

from .events import Events, Message
from .project import Project, Step
from .wording import STEPS, STORIES

_Part = tuple[dict[str, Any], str]
"""A story, and which of its two waves is ours."""


class Truth(NamedTuple):
    wave: str
    steps: list[str]
    """In the runbook's order."""
    ticked: list[str]
    """What the note gives as done."""
    due: dict[str, int]
    """The settings in force, in order."""
    done: list[str]
    """Though the note gives them as open."""
    cancelled: list[str]
    reset: list[str]
    stumbles: str | None
    """The step whose first job of today fails."""
    threads: dict[str, list[Message]]
    """What was said of each step."""


def unfold(draw: Draw, project: Project, events: Events, hard: bool) -> Truth:
    first, ours = len(STEPS["first"]), project.ours
    reached = first + draw.integer(1, 2)
    ticked, undecided = project.steps[:reached], project.steps[reached:-1]
    events.begin(ours, ticked, last_fails=hard)
    for wave in project.waves:
        if wave != ours:
            events.begin(wave, ticked[: draw.integer(first, reached)], last_fails=False)

    stories = [story for story in STORIES.values() if hard or story.get("standard")]
    parts = _deal(draw, stories, len(undecided), hard)
    settings, fate_of, threads = dict(ours.settings), {}, {}
    for step, (story, role) in zip(undecided, parts, strict=True):
        start = len(events.messages)
        wave, twin = project.pairs[0][:: 1 if role == "fate" else -1]
        setting = events.tell(story, step, wave, twin)
        if setting and story[role] == "reset":
            settings[step.name] = setting
        fate_of[step.name], threads[step.name] = story[role], events.messages[start:]
        _tell_others(draw, project, events, step, stories, twin_told="twin" in story)

    events.attendance()
    for _ in range(450 if hard else 35):
        events.chatter()

    done, cancelled, reset = (
        [name for name in fate_of if fate_of[name] == fate]
        for fate in ("done", "cancelled", "reset")
    )
    names = [step.name for step in project.steps]
    due = {n: settings[n] for n in names[reached - hard :] if n not in (*done, *cancelled)}
    stumbles = draw.choice(list(due)[2:-2]) if hard else None
    return Truth(ours.name, names, names[:reached], due, done, cancelled, reset, stumbles, threads)


def _deal(draw: Draw, stories: list[dict[str, Any]], count: int, hard: bool) -> list[_Part]:
    parts = draw.shuffled([(s, role) for s in stories for role in ("fate", "twin") if role in s])
    if hard:
        parts.sort(key=lambda part: (part[0].get("always") != part[1], "standard" in part[0]))
    else:
        sure = [next(p for p in parts if p[0]["fate"] == fate) for fate in ("done", "cancelled")]
        parts = sure + [part for part in parts if part[0]["fate"] == "due"]
    return draw.shuffled(parts[:count])


def _tell_others(
    draw: Draw,
    project: Project,
    events: Events,
    step: Step,
    stories: list[dict[str, Any]],
    twin_told: bool,
) -> None:
    """A step has at most one story for each wave, so no two can contradict each other."""
    single = [story for story in stories if "twin" not in story]
    if not twin_told:
        events.tell(draw.choice(single), step, *reversed(project.pairs[0]))
    for pair in project.pairs[1:]:
        story, (wave, twin) = draw.choice(stories), draw.shuffled(pair)
        events.tell(story, step, wave, twin)
        if "twin" not in story:
            events.tell(draw.choice(single), step, twin, wave)
