"""`ledger tasks`."""

import asyncio
import json
import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

import click

from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import dim, print_json, print_table, tell, verdict
from evalledger.api.cli.render import number
from evalledger.api.inert import one_line
from evalledger.ledger.errors import Exit
from evalledger.ledger.format.plan import LEVELS, Level
from evalledger.ledger.home import home_path
from evalledger.runner.plan import SCENARIO_TRIALS
from evalledger.runner.validity.rules import ENOUGH_SEEDS, RULES, Validity, check_task
from evalledger.runner.validity.scenarios import check_scenario
from evalledger.tasks.scaffold import new_scenario, new_task
from evalledger.tasks.scenario.file import json_schema
from evalledger.tasks.scenario.scenario import Scenario
from evalledger.tasks.suite import SCENARIO_SUFFIXES, LoadedSuite, load_suite
from evalledger.tasks.task import Task

_MARKS = {"holds": True, "broken": False, "unproven": None, "warning": None}
_MOST_TOLD = 12


@click.group()
def tasks() -> None:
    pass


@tasks.command("list")
@click.argument("suite", default="terminal")
@json_option
def list_tasks(suite: str, as_json: bool) -> None:
    """List a suite's tasks. SUITE is as in `ledger run`."""
    loaded = load_suite(suite)
    rows = [*map(_task_row, loaded.tasks), *map(_scenario_row, loaded.scenarios)]
    if as_json:
        print_json(rows)
        return
    figures = ("machine", "judge") if loaded.tasks else ("tier", "steps")
    columns = "id", "dimension", *figures, "title"
    print_table(columns, ([_cell(row.get(column)) for column in columns] for row in rows))


def _row(task: Task | Scenario, dimension: str | None, title: str) -> dict[str, object]:
    return {
        "id": task.id,
        "dimension": dimension,
        "title": title,
        "machine": round(sum(task.points.values()), 3),
        "checks": task.points,
        "budget": task.budget.model_dump(),
        "solutions": sorted(task.solutions),
    }


def _task_row(task: Task) -> dict[str, object]:
    manifest = task.manifest
    row = _row(task, manifest.dimension, manifest.title)
    return row | {"judge": manifest.judge_points, "needs": manifest.needs}


def _scenario_row(scenario: Scenario) -> dict[str, object]:
    file = scenario.file
    trials = range(1, SCENARIO_TRIALS + 1) if file.solution else ()
    steps = max(
        (len(scenario.played("reference", scenario.setting("s1", n, "standard"))) for n in trials),
        default=None,
    )
    return _row(scenario, file.domain, file.title) | {"tier": file.tier, "steps": steps}


def _cell(value: object) -> str:
    return number(value) if isinstance(value, int | float) else one_line(value or "")


@tasks.command()
@click.argument("path", type=click.Path(path_type=Path))
@json_option
def new(path: Path, as_json: bool) -> None:
    """Start a task in the folder PATH, or a scenario in PATH.yaml, from an example that passes."""
    is_scenario = path.suffix.lower() in SCENARIO_SUFFIXES
    files = new_scenario(path) if is_scenario else new_task(path)
    said = f"Wrote {', '.join(files)}.\nNext: ledger tasks check {shlex.quote(str(path))}"
    tell(as_json, said, folder=path.parent if is_scenario else path, files=files)


@tasks.command()
def schema() -> None:
    """Print the JSON Schema of a scenario's file, for an editor."""
    click.echo(json.dumps(json_schema(), indent=1))


@tasks.command()
@click.argument("suite")
@click.option("--task", "only", multiple=True, metavar="ID", help="Only this task. Repeatable.")
@click.option(
    "--seeds",
    type=click.IntRange(2, 1000),
    default=ENOUGH_SEEDS,
    metavar="N",
    help=f"Use the seeds s1 to sN. Default: {ENOUGH_SEEDS}.",
)
@click.option("--level", type=click.Choice(LEVELS), help="Default: both.")
@json_option
def check(
    suite: str, only: tuple[str, ...], seeds: int, level: Level | None, as_json: bool
) -> Exit:
    """Prove the six validity rules, by playing each task's solutions. Nothing is recorded."""
    levels = [level] if level else LEVELS
    with redirect_stdout(sys.stderr):
        results = asyncio.run(_check(load_suite(suite, only), seeds, levels))
    overall = _status(results)
    if as_json:
        print_json({"status": overall, "results": list(map(_document, results))})
    else:
        _print(results)
    return {"holds": Exit.OK, "broken": Exit.VERDICT_AGAINST}.get(overall, Exit.INCONCLUSIVE)


async def _check(suite: LoadedSuite, count: int, levels: Sequence[Level]) -> list[Validity]:
    seeds = [f"s{n}" for n in range(1, count + 1)]
    slots, results = asyncio.Semaphore(min(8, os.cpu_count() or 1) + 1), []
    for task in suite.members:
        for level in levels[:1] if isinstance(task, Task) and not task.generate else levels:
            if isinstance(task, Task):
                result = await check_task(suite.only(task.id), seeds, level, [home_path()], slots)
            else:
                result = check_scenario(task, seeds, level)
            results.append(result)
            click.echo(one_line(f"{task.id} at {level}: {_status([result])}"), err=True)
    return results


def _status(results: Sequence[Validity], rule: str | None = None) -> str:
    found = {p.severity for result in results for p in result.problems if rule in (None, p.rule)}
    return next((severity for severity in ("broken", "unproven") if severity in found), "holds")


def _document(result: Validity) -> dict[str, object]:
    return {
        **result._asdict(),
        "rules": {rule: _status([result], rule) for rule in RULES},
        "problems": [problem._asdict() for problem in result.problems],
    }


def _print(results: Sequence[Validity]) -> None:
    def mark(status: str) -> str:
        return verdict(status, _MARKS[status])

    def line(result: Validity) -> list[str]:
        points = map(number, (result.reference, result.nothing, result.best_guess))
        marks = (mark(_status([result], rule)) for rule in RULES)
        return [one_line(result.task), result.level, str(result.seeds), *points, *marks]

    click.echo(err=True)
    header = "task", "level", "seeds", "reference", "nothing", "guess", *RULES
    print_table(header, map(line, results))
    for result in (result for result in results if result.problems):
        click.echo(f"\n{one_line(result.task)} at {result.level}")
        told = ([mark(p.severity), p.rule, one_line(p.what)] for p in result.problems[:_MOST_TOLD])
        print_table((), told, indent="  ")
        if (more := len(result.problems) - _MOST_TOLD) > 0:
            click.echo(dim(f"  and {more} more, which --json lists"))
    click.echo()
    for level in dict.fromkeys(result.level for result in results):
        own = [result for result in results if result.level == level]
        reference, nothing, possible = (
            number(sum(getattr(result, field) or 0 for result in own))
            for field in ("reference", "nothing", "possible")
        )
        click.echo(f"At {level}: the reference {reference} of {possible}, doing nothing {nothing}.")
