"""`ledger proxy`."""

import asyncio
import signal
import socket
from contextlib import suppress

import click

from evalledger.api.cli.listening import listen
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import tell, warn
from evalledger.api.cli.server_options import OpenKeeper, server_options
from evalledger.api.inert import one_line
from evalledger.api.proxying import proxying
from evalledger.ledger.keeper import Keeper
from evalledger.runner.models.choice import recordable
from evalledger.runner.proxy.admission import PREFIX

_HOST = "127.0.0.1"


@click.command()
@click.option("--upstream", required=True, metavar="URL", help="What the proxy's /v1 stands for.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=7390, show_default=True, help="0 takes any."
)
@server_options(waits=10)
@json_option
def proxy(upstream: str, port: int, keep: OpenKeeper, as_json: bool) -> None:
    """It listens on 127.0.0.1 until Ctrl-C. Callers send their own keys, which are not recorded."""
    upstream = recordable(upstream, "--upstream", "Callers send their own keys.")
    with listen(_HOST, port) as listener, keep() as keeper:
        asyncio.run(_serve(keeper, listener, upstream, as_json))


async def _serve(keeper: Keeper, listener: socket.socket, upstream: str, as_json: bool) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # On Windows, Ctrl-C cancels this task instead.
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    url = f"http://{_HOST}:{listener.getsockname()[1]}{PREFIX}"
    async with proxying(keeper, listener, upstream, _warn) as first:
        said = f"{url} stands for {upstream}. Recording as traffic {first}."
        tell(as_json, said, url=url, upstream=upstream, run_id=first)
        await stop.wait()


def _warn(what: str) -> None:
    warn(one_line(what))
