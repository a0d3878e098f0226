"""The options that say which trials a model is to play."""

from collections.abc import Callable
from functools import wraps
from typing import Any, get_args

import click

from evalledger.api.cli.model_options import COUNT
from evalledger.api.cli.options import finite
from evalledger.ledger.format.plan import LEVELS, ToolMode
from evalledger.runner.models.choice import choose
from evalledger.runner.models.runtimes import RUNTIMES
from evalledger.runner.plan import Request, default_trials
from evalledger.tasks.suite import load_suite

_OPTIONS = (
    click.option(
        "--model",
        required=True,
        metavar="RUNTIME/NAME",
        help=f"RUNTIME: {', '.join(RUNTIMES)} or scripted.",
    ),
    click.option(
        "--tools",
        "tool_mode",
        type=click.Choice(get_args(ToolMode)),
        default="native",
        help="`prompted` is for a model with no tool calling: calls are read from its text.",
    ),
    click.option(
        "--task", "tasks", multiple=True, metavar="ID", help="Only this task. Repeatable."
    ),
    click.option("--seed", "seeds", multiple=True, default=["s1"], help="Repeatable. Default: s1."),
    click.option("--level", type=click.Choice(LEVELS), default="standard"),
    click.option(
        "-k", "trials", type=COUNT, metavar="N", help="Trials of each. Default: 1; of scenarios, 5."
    ),
    click.option(
        "--time-scale",
        type=click.FloatRange(0, 1000, min_open=True),
        default=1,
        callback=finite,
        help="Multiplies each task's seconds, for slow hardware.",
    ),
)


def trial_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the command these, the suite and the model's options as one, `request`."""

    @wraps(command)
    def gathered(**given: Any) -> Any:
        model = choose(given.pop("model"), given.pop("options"))
        suite = load_suite(given.pop("suite"), given.pop("tasks"))
        trials = given.pop("trials") or default_trials(suite)
        rest = {name: given.pop(name) for name in ("seeds", "level", "time_scale", "tool_mode")}
        return command(request=Request(suite, model, trials=trials, **rest), **given)

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered
