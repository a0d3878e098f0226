"""`ledger run` and `ledger resume`."""

import math
from typing import get_args

import click

from evalledger.api import running, views
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import complain, dim, print_json
from evalledger.api.cli.progress import progress
from evalledger.api.cli.render import print_run
from evalledger.ledger.errors import Exit, LedgerError
from evalledger.ledger.format.plan import Level
from evalledger.ledger.home import open_home
from evalledger.runner.models.runtimes import Sampling, choose, choose_judge
from evalledger.runner.plan import Request
from evalledger.tasks.suite import load_suite

MAX_CONCURRENCY = 1024
_COUNT = click.IntRange(min=1)


def _finite(_context: click.Context, _option: click.Parameter, value: float) -> float:
    if math.isnan(value):
        raise click.BadParameter("it is not a number")
    return value


@click.command()
@click.argument("suite")
@click.option("--model", required=True, metavar="RUNTIME/NAME", help="ollama, compat or scripted.")
@click.option("--base-url", metavar="URL", help="The model server's address.")
@click.option("--task", "tasks", multiple=True, metavar="ID", help="Only this task. Repeatable.")
@click.option("--seed", "seeds", multiple=True, default=["s1"], help="Repeatable. Default: s1.")
@click.option("--level", type=click.Choice(get_args(Level)), default="standard")
@click.option("-k", "trials", type=_COUNT, default=1, metavar="N", help="Trials of each episode.")
@click.option(
    "--concurrency",
    type=click.IntRange(1, MAX_CONCURRENCY),
    metavar="N",
    help="Episodes at once. Default: 1, as a queue at the server spends the time budget.",
)
@click.option("--effort", help="Reasoning effort, as the server names it.")
@click.option("--temperature", type=click.FloatRange(0, 100), default=0, callback=_finite)
@click.option("--max-tokens", type=_COUNT, metavar="N", help="The longest reply.")
@click.option("--context", type=_COUNT, metavar="N", help="Ollama's context size, in tokens.")
@click.option(
    "--time-scale",
    type=click.FloatRange(0, 1000, min_open=True),
    default=1,
    callback=_finite,
    help="Multiplies each task's seconds, for slow hardware.",
)
@click.option("--judge", metavar="RUNTIME/NAME", help="A model that grades the reasoning, blind.")
@click.option("--judge-base-url", metavar="URL", help="Default: the model's, on the same runtime.")
@json_option
def run(
    suite: str,
    model: str,
    base_url: str | None,
    tasks: tuple[str, ...],
    seeds: tuple[str, ...],
    level: Level,
    trials: int,
    concurrency: int | None,
    effort: str | None,
    temperature: float,
    max_tokens: int | None,
    context: int | None,
    time_scale: float,
    judge: str | None,
    judge_base_url: str | None,
    as_json: bool,
) -> Exit:
    """SUITE is `terminal`, a task's folder, or a folder of those."""
    choice = choose(model, base_url, Sampling(temperature, max_tokens, effort, context))
    if judge_base_url and not judge:
        raise click.UsageError("--judge-base-url goes with --judge.")
    judging = choose_judge(judge, judge_base_url, choice) if judge else None
    request = Request(
        load_suite(suite, tasks), choice, seeds, level, trials, concurrency, time_scale, judging
    )
    with open_home() as home:
        with progress() as observer:
            sitting = running.start(home, request, observer)
        return report(sitting, as_json)


@click.command()
@click.argument("run")
@json_option
def resume(run: str, as_json: bool) -> Exit:
    """Finished episodes are kept. One that was cut off is marked abandoned, and played anew."""
    with open_home() as home:
        with progress() as observer:
            sitting = running.resume(home, run, observer)
        return report(sitting, as_json)


def report(sitting: running.Sitting, as_json: bool) -> Exit:
    document, error = views.run_document(sitting.examined), sitting.stopped_by
    run_id = document["run_id"]
    if as_json:
        print_json(document)
    else:
        click.echo(err=True)
        print_run(document, evidence=len(document["episodes"]) == 1)
    if error:
        complain(LedgerError(str(error), f"`ledger resume {run_id}` finishes the run."))
    elif not as_json:
        short = run_id[:8]
        click.echo(dim(f"Next: ledger show {short} --episode 1, or ledger audit {short}"))
    if error and error.exit_code == Exit.FAULT:
        return Exit.FAULT
    return views.exit_code(sitting.examined.card)
