"""`ledger doctor`."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import click
import msgspec

from evalledger.api.cli.model_options import model_options
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import print_json, verdict
from evalledger.api.cli.render import identity_line
from evalledger.api.inert import inert
from evalledger.ledger.errors import Exit, LedgerError, MachineFault, Unmeasurable
from evalledger.ledger.format.workspace import Workspace
from evalledger.ledger.home import open_home
from evalledger.ledger.projections.scorecard import Replies, identity_faults
from evalledger.runner import diagnosis
from evalledger.runner.models.choice import ModelChoice, Options, choose
from evalledger.runner.models.connecting import connect
from evalledger.runner.models.runtimes import RUNTIMES
from evalledger.runner.sandbox.fresh import FreshSandbox
from evalledger.runner.sandbox.layout import Layout
from evalledger.runner.stage import tool_versions
from evalledger.tasks.suite import LoadedSuite, load_suite

_LOCAL = "local"


class Diagnosis(NamedTuple):
    check: str
    found: str
    error: LedgerError | None = None


@click.command()
@click.option(
    "--model",
    metavar="RUNTIME[/NAME]",
    help="Try this model too, with two short requests. RUNTIME alone lists that server's "
    "models, and `local` those on this machine's usual ports.",
)
@model_options
@json_option
def doctor(model: str | None, options: Options, as_json: bool) -> Exit:
    """It says how to fix each thing that it finds."""
    choice = choose(model, options) if model and model not in (_LOCAL, *RUNTIMES) else None
    suite = load_suite("terminal")
    results = list(_machine(suite))
    if choice:
        results += _model(choice, suite)
    elif model:
        results.append(_try("models", partial(_models, model, options.base_url)))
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


def _machine(suite: LoadedSuite) -> Iterator[Diagnosis]:
    yield _try("ledger", _ledger)
    yield (sandbox := _try("sandbox", _sandbox))
    if not sandbox.error:
        yield _try("tools", partial(_tools, suite))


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


def _models(runtime: str, url: str | None) -> str:
    looking = diagnosis.local_models() if runtime == _LOCAL else diagnosis.models_at(runtime, url)
    if not (found := asyncio.run(looking)):
        raise Unmeasurable("No model was found.", "Start a server, or give RUNTIME and --base-url.")
    return ", ".join(found)


def _model(choice: ModelChoice, suite: LoadedSuite) -> Iterator[Diagnosis]:
    client = connect(choice, suite)

    def identity() -> str:
        return identity_line(msgspec.structs.asdict(loop.run(client.identify())))

    def calls() -> str:
        identified, reply = loop.run(client.identify()), loop.run(diagnosis.try_a_call(client))
        replies = Replies({reply.model}, set(filter(None, [reply.served_by])), reply.fallback)
        if faults := list(identity_faults("model", choice.name, [identified], replies)):
            raise Unmeasurable(f"A run would be invalid: {faults[0]}.")
        return f"it called {reply.calls[0].name}, and took the result"

    def context() -> str:
        """Last, since Ollama may choose one only as it loads the model."""
        diagnosis.require_context(identified := loop.run(client.identify()))
        size = identified.context_tokens
        return f"{size:,} tokens" if size else "the server does not say how large it is"

    with asyncio.Runner() as loop:
        try:
            yield (found := _try("model", identity))
            if not found.error and choice.runtime != "scripted":
                yield _try("calls", calls)
                yield _try("context", context)
        finally:
            loop.run(client.aclose())
