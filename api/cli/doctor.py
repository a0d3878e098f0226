"""`ledger doctor`."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import aclosing
from functools import partial
from typing import NamedTuple

import click

from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import inert, print_json, verdict
from evalledger.ledger.errors import Exit, LedgerError, MachineFault
from evalledger.ledger.format.workspace import Workspace
from evalledger.ledger.home import open_home
from evalledger.runner.models.runtimes import ModelChoice, Sampling, choose, connect
from evalledger.runner.sandbox.fresh import FreshSandbox
from evalledger.runner.sandbox.layout import Layout
from evalledger.runner.stage import tool_versions
from evalledger.tasks.suite import LoadedSuite, load_suite


class Diagnosis(NamedTuple):
    check: str
    found: str
    error: LedgerError | None = None


@click.command()
@click.option("--model", metavar="RUNTIME/NAME", help="Check this model's endpoint too.")
@click.option("--base-url", metavar="URL", help="The model server's address.")
@json_option
def doctor(model: str | None, base_url: str | None, as_json: bool) -> Exit:
    """It says how to fix each thing that it finds."""
    results = list(_diagnose(choose(model, base_url, Sampling()) if model else None))
    if as_json:
        checks = [
            {"check": check, "ok": not error, "found": found, "fix": error.fix if error else None}
            for check, found, error in results
        ]
        print_json({"ok": all(check["ok"] for check in checks), "checks": checks})
    else:
        for check, found, error in results:
            click.echo(
                f"{verdict('FAIL' if error else 'ok  ', not error)} {check:8} {inert(found)}"
            )
            if error and error.fix:
                click.echo(f"{'':14}{inert(error.fix)}")
    return max((error.exit_code for _, _, error in results if error), default=Exit.OK)


def _diagnose(model: ModelChoice | None) -> Iterator[Diagnosis]:
    suite = load_suite("terminal")
    yield _try("ledger", _ledger)
    yield (sandbox := _try("sandbox", _sandbox))
    if not sandbox.error:
        yield _try("tools", partial(_tools, suite))
    if model:
        yield _try("model", lambda: asyncio.run(_model(model, suite)))


def _try(check: str, look: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(check, look())
    except LedgerError as error:
        return Diagnosis(check, error.cause, error)


def _ledger() -> str:
    with open_home() as home:
        home.writer.append([], {})  # Proves that the keys, the checkpoint and the disk all work.
        with home.reader() as log:
            return f"{home.path}, {log.size():,} events"


def _sandbox() -> str:
    layout = Layout()
    done = asyncio.run(FreshSandbox(layout).run("id -un", Workspace({})))
    if done.stdout != b"agent\n":
        raise MachineFault(
            f"A command failed in the sandbox: {done.stderr.decode(errors='replace')}"
        )
    caps = layout.profile
    return (
        f"bwrap: {caps.memory_mb} MB of memory, {caps.processes} processes, {caps.disk_mb} MB disk"
    )


def _tools(suite: LoadedSuite) -> str:
    found = asyncio.run(tool_versions(suite.tasks, FreshSandbox(Layout())))
    return ", ".join(tool.version for tool in found.values())


async def _model(choice: ModelChoice, suite: LoadedSuite) -> str:
    async with aclosing(connect(choice, suite.tasks)) as client:
        identity = await client.identify()
    if identity.weights:
        return f"{choice.name}, {identity.quantisation}, weights {identity.weights[:12]}"
    return f"{client.address} answers"
