"""Deals a story to each open step, and keeps what that means for our wave."""

from typing import Any, NamedTuple

from evalledger.tasks import Draw

from .events import Events, Message
from .project import Project, Step
from .wording import STEPS, STORIES


class Truth(NamedTuple):
    wave: str
    steps: list[str]
    """In the runbook's order."""
    ticked: list[str]
    """What the note gives as done."""
    due: dict[str, int]
    """The settings in force, in order."""
    done: str
    """Though the note gives it as open."""
    cancelled: str
    reset: list[str]
    threads: dict[str, list[Message]]
    """What was said of each step."""


def unfold(draw: Draw, project: Project, events: Events, hard: bool) -> Truth:
    first, ours = len(STEPS["first"]), project.ours
    reached = first + draw.integer(1, 2)
    ticked, undecided = project.steps[:reached], project.steps[reached:-1]
    fails = hard and draw.integer(0, 1) == 1
    events.begin(ours, ticked, fails)
    for wave in project.waves:
        if wave != ours:
            events.begin(wave, ticked[: draw.integer(first, reached)], last_fails=False)

    fates = ["done", "cancelled", *["reset"] * (2 if hard else 0)]
    fates += ["due"] * (len(undecided) - len(fates))
    fate_of = dict(zip((step.name for step in undecided), draw.shuffled(fates), strict=True))
    stories = [story for story in STORIES.values() if hard or story.get("standard")]
    parts = draw.shuffled([(s, role) for s in stories for role in ("fate", "twin") if role in s])
    settings, threads = dict(ours.settings), {}
    for step in undecided:
        fate, start = fate_of[step.name], len(events.messages)
        story, role = next(part for part in parts if _suits(*part, fate, hard))
        parts.remove((story, role))
        wave, twin = project.pairs[0][:: 1 if role == "fate" else -1]
        setting = events.tell(story, step, wave, twin)
        if setting and fate == "reset":
            settings[step.name] = setting
        threads[step.name] = events.messages[start:]
        _tell_others(draw, project, events, step, stories, twin_told="twin" in story)

    for _ in range(200 if hard else 35):
        events.chatter()
    for outcome in ("approved", "declined"):
        events.request(outcome)

    def fated(fate: str) -> list[str]:
        return [name for name in fate_of if fate_of[name] == fate]

    (done,), (cancelled,) = fated("done"), fated("cancelled")
    names = [step.name for step in project.steps]
    due = {n: settings[n] for n in names[reached - fails :] if n not in (done, cancelled)}
    return Truth(ours.name, names, names[:reached], due, done, cancelled, fated("reset"), threads)


def _suits(story: dict[str, Any], role: str, fate: str, hard: bool) -> bool:
    too_plain = hard and story.get("standard") and fate != "due"
    return story[role] == fate and not too_plain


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
