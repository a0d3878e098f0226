"""Options that send a command's events to a server, in place of the ledger on this machine."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

from evalledger.api.cli.options import finite
from evalledger.api.cli.output import warn
from evalledger.ledger.home import open_home
from evalledger.ledger.keeper import Here, Keeper

Command = Callable[..., Any]
OpenKeeper = Callable[[], AbstractContextManager[Keeper]]


def server_options(waits: float) -> Callable[[Command], Command]:
    """Hands the command all of them as one, `keep`."""

    def decorate(command: Command) -> Command:
        @click.option("--server", metavar="URL", help="Record in the ledger that is served there.")
        @click.option(
            "--producer",
            type=click.Path(path_type=Path),
            metavar="FILE",
            help="Your keys for --server, from `ledger producers add`.",
        )
        @click.option(
            "--server-wait",
            type=click.FloatRange(0, 86_400),
            callback=finite,
            default=waits,
            show_default=True,
            metavar="SECONDS",
            help="For a server that has gone away.",
        )
        @wraps(command)
        def gathered(
            server: str | None, producer: Path | None, server_wait: float, **given: Any
        ) -> Any:
            if server:
                producer = producer or _from_environment()
            elif producer:
                raise click.UsageError("--producer goes with --server.")
            return command(keep=partial(_opened, server, producer, server_wait), **given)

        return gathered

    return decorate


def _from_environment() -> Path:
    if named := os.environ.get("LEDGER_PRODUCER"):
        return Path(named)
    raise click.UsageError(
        "--server needs --producer FILE, or LEDGER_PRODUCER. "
        "`ledger producers add NAME -o FILE` makes one, on the server."
    )


@contextmanager
def _opened(server: str | None, file: Path | None, patience: float) -> Iterator[Keeper]:
    if server and file:
        from evalledger.ledger.remote.producer import Producer

        with closing(Producer(server, file, patience, warn)) as producer:
            yield producer
    else:
        with open_home() as home:
            yield Here(home)
