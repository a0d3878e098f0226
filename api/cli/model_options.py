"""The options that say which model to reach, and how."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click
import msgspec

from evalledger.api.cli.options import finite
from evalledger.runner.models.choice import Options
from evalledger.runner.models.protocols import APIS
from evalledger.runner.models.protocols.wire import Sampling

COUNT = click.IntRange(1, 10**15)
_SERVERS_OWN = "default"


def _temperature(context: click.Context, option: click.Parameter, value: str | None) -> object:
    if value in (None, _SERVERS_OWN):
        return value
    return finite(context, option, click.FloatRange(0, 100)(value, option, context))


def _extra(_context: click.Context, _option: click.Parameter, pairs: tuple[str, ...]) -> object:
    extra = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals or not all(name.split(".")) or name in extra or not pair.isprintable():
            raise click.BadParameter(f"write each once, as NAME=VALUE, not {pair!r}")
        try:
            extra[name] = msgspec.json.decode(text)
        except (msgspec.DecodeError, RecursionError) as error:
            if text.startswith(("{", "[", '"')):
                raise click.BadParameter(f"{name} is not valid JSON: {error}") from None
            extra[name] = text
    return extra


_OPTIONS = (
    click.option("--base-url", metavar="URL", help="The model server's address."),
    click.option("--api", type=click.Choice(list(APIS)), help="Default: the runtime's best."),
    click.option("--stream/--no-stream", default=None, help="Default: on, except for compat."),
    click.option("--effort", help="Reasoning effort, as the server names it."),
    click.option(
        "--temperature",
        callback=_temperature,
        metavar="T",
        help=f"Default: 0, where the model takes one. `{_SERVERS_OWN}` sends none.",
    ),
    click.option("--max-tokens", type=COUNT, metavar="N", help="The longest reply."),
    click.option("--sampling-seed", type=click.IntRange(0, 2**53 - 1), metavar="N"),
    click.option("--context", type=COUNT, metavar="N", help="Ollama's context size, in tokens."),
    click.option("--provider", metavar="NAME", help="The one provider that OpenRouter may use."),
    click.option(
        "--param",
        "extra",
        multiple=True,
        callback=_extra,
        metavar="NAME=JSON",
        help="A further field of each request. Repeatable; dots nest.",
    ),
)


def model_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Hands the command all of them as one, `options`."""

    @wraps(command)
    def gathered(**given: Any) -> Any:
        temperature = given.pop("temperature")
        omitted = temperature == _SERVERS_OWN
        sampled = map(given.pop, ("max_tokens", "effort", "sampling_seed", "context"))
        sampling = Sampling(None if omitted else temperature, *sampled)
        place = {
            name: given.pop(name) for name in ("base_url", "api", "stream", "provider", "extra")
        }
        return command(
            options=Options(sampling=sampling, servers_temperature=omitted, **place), **given
        )

    for option in reversed(_OPTIONS):
        gathered = option(gathered)
    return gathered
