"""`ledger run` and `ledger resume`."""

from collections.abc import Callable
from dataclasses import replace

import click

from evalledger.api import running, views
from evalledger.api.cli.model_options import COUNT, model_options
from evalledger.api.cli.options import finite, json_option
from evalledger.api.cli.output import complain, dim, print_json
from evalledger.api.cli.progress import progress
from evalledger.api.cli.render import print_run
from evalledger.api.cli.run_options import trial_options
from evalledger.api.cli.server_options import OpenKeeper, server_options
from evalledger.ledger.errors import Exit, LedgerError
from evalledger.ledger.format.plan import MAX_CONCURRENCY, MICRO, Caps, Prices
from evalledger.ledger.keeper import Keeper
from evalledger.runner.models.choice import choose_judge
from evalledger.runner.plan import Request

_MONEY = click.FloatRange(0, 1e9)


def _prices(context: click.Context, option: click.Parameter, text: str | None) -> Prices | None:
    if text is None:
        return None
    if len(parts := text.split(",")) not in (2, 3):
        raise click.BadParameter("write IN,OUT or IN,OUT,CACHED, as in 3,15,0.3")
    amounts = (finite(context, option, _MONEY(part, option, context)) for part in parts)
    read, written, *cached = (round((amount or 0) * MICRO) for amount in amounts)
    return Prices(read, written, cached[0] if cached else read)


def _cap_options(command: Callable[..., Exit]) -> Callable[..., Exit]:
    tokens = click.option(
        "--max-run-tokens",
        type=COUNT,
        metavar="N",
        help="Stop the run, resumably, at this many tokens.",
    )
    cost = click.option(
        "--max-cost",
        type=click.FloatRange(1 / MICRO, 1e9),
        callback=finite,
        metavar="AMOUNT",
        help="Likewise, by --price.",
    )
    return tokens(cost(command))


def _caps(tokens: int | None, cost: float | None) -> Caps | None:
    return Caps(tokens, round(cost * MICRO) if cost else None) if tokens or cost else None


@click.command()
@click.argument("suite")
@model_options
@trial_options
@click.option(
    "--concurrency",
    type=click.IntRange(1, MAX_CONCURRENCY),
    metavar="N",
    help="Episodes at once. Default: 8 for a hosted API; else the server's slots, or 1.",
)
@click.option("--judge", metavar="RUNTIME/NAME", help="A model that grades the reasoning, blind.")
@click.option("--judge-base-url", metavar="URL", help="Default: the model's, on the same runtime.")
@click.option("--judge-provider", metavar="NAME", help="As --provider.")
@click.option(
    "--price", "prices", callback=_prices, metavar="IN,OUT[,CACHED]", help="For a million tokens."
)
@_cap_options
@server_options(waits=300)
@json_option
def run(
    request: Request,
    concurrency: int | None,
    judge: str | None,
    judge_base_url: str | None,
    judge_provider: str | None,
    prices: Prices | None,
    max_run_tokens: int | None,
    max_cost: float | None,
    keep: OpenKeeper,
    as_json: bool,
) -> Exit:
    """SUITE is `terminal`, `reliability`, a task's folder, a scenario, or a folder of those."""
    if (judge_base_url or judge_provider) and not judge:
        raise click.UsageError("--judge-base-url and --judge-provider go with --judge.")
    judging = choose_judge(judge, judge_base_url, judge_provider, request.model) if judge else None
    caps = _caps(max_run_tokens, max_cost)
    request = replace(request, concurrency=concurrency, judge=judging, prices=prices, caps=caps)
    with keep() as keeper:
        with progress() as observer:
            sitting = running.start(keeper, request, observer)
        return report(keeper, sitting, as_json)


@click.command()
@click.argument("run")
@_cap_options
@click.option("--no-caps", is_flag=True, help="Lift the caps on tokens and cost.")
@server_options(waits=300)
@json_option
def resume(
    run: str,
    max_run_tokens: int | None,
    max_cost: float | None,
    no_caps: bool,
    keep: OpenKeeper,
    as_json: bool,
) -> Exit:
    """Finished episodes are kept. One that was cut off is marked abandoned, and played anew."""
    caps = _caps(max_run_tokens, max_cost) or (Caps() if no_caps else None)
    with keep() as keeper:
        with progress() as observer:
            sitting = running.resume(keeper, run, observer, caps)
        return report(keeper, sitting, as_json)


def report(keeper: Keeper, sitting: running.Sitting, as_json: bool) -> Exit:
    document, error = views.run_document(sitting.examined), sitting.stopped_by
    run_id = document["run_id"]
    if as_json:
        print_json(document)
    else:
        click.echo(err=True)
        print_run(document, evidence=len(document["episodes"]) == 1)
    if error:
        complain(LedgerError(str(error), running.how_to_finish(keeper, run_id)))
    elif not as_json:
        failed = next((e["episode"] for e in document["episodes"] if e["passed"] is False), 1)
        click.echo(dim(f"Next: {keeper.where_to_look(run_id, failed)}"))
    if error and error.exit_code == Exit.FAULT:
        return Exit.FAULT
    return views.exit_code(sitting.examined.card)
