"""`ledger power`."""

from typing import get_args

import click

from evalledger.api.cli.options import finite, json_option
from evalledger.api.cli.output import dim, print_json, print_table
from evalledger.ledger.statistics import power as statistics

_RATE = click.FloatRange(0, 1)
_DESIGNS = {
    "known_rate": "against a known rate (exact, one-sided)",
    "two_runs": "between two runs (Fisher's, one-sided)",
    "diff": "as `ledger diff` tests (paired, two-sided)",
}


@click.command()
@click.argument("before", type=_RATE, callback=finite)
@click.argument("after", type=_RATE, callback=finite)
@click.option(
    "--trials",
    type=click.IntRange(1, statistics.MOST_TRIALS),
    default=5,
    metavar="N",
    help="Also give the power of this many. Default: 5.",
)
@click.option(
    "--power",
    "wanted",
    type=click.FloatRange(0.5, 0.999),
    default=0.8,
    callback=finite,
    help="The chance of noticing. Default: 0.8.",
)
@click.option(
    "--alpha",
    type=click.FloatRange(1e-6, 0.25),
    default=0.05,
    callback=finite,
    help="The chance of a false alarm. Default: 0.05.",
)
@json_option
def power(
    before: float, after: float, trials: int, wanted: float, alpha: float, as_json: bool
) -> None:
    """BEFORE and AFTER are two pass rates to tell apart, as in `ledger power 0.9 0.7`."""
    if before == after:
        raise click.UsageError("The two rates are the same, and no number of trials parts them.")
    # A rise in passes is a drop in failures.
    rates = (before, after) if before > after else (1 - before, 1 - after)
    question = statistics.Question(*rates, alpha)
    designs = {
        design: {
            "power": statistics.power(design, question, trials),
            "trials_needed": statistics.trials_needed(design, question, wanted),
        }
        for design in get_args(statistics.Design)
    }
    if as_json:
        asked = {"before": before, "after": after, "trials": trials, "wanted_power": wanted}
        print_json({**asked, "alpha": alpha, **designs})
        return
    too_many = f"over {statistics.MOST_TRIALS:,}"
    rows = (
        [
            _DESIGNS[design],
            f"{found['power']:.0%}",
            f"{n:,}" if (n := found["trials_needed"]) else too_many,
        ]
        for design, found in designs.items()
    )
    header = (
        f"{before:g} against {after:g}",
        f"noticed in {trials:,} trials",
        f"trials for {wanted:.0%}",
    )
    print_table(header, rows)
    click.echo(dim(f"\nTrials of each run, over all of its tasks, with {alpha:.3g} false alarms."))
