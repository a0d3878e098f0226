"""`ledger demo`."""

import asyncio
from collections.abc import Iterator, Sequence

import click

from evalledger.api import documents, running, views
from evalledger.api.cli.model_options import model_options
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import dim, print_json, print_table, warn
from evalledger.api.cli.progress import progress
from evalledger.api.cli.render import number, print_run, status
from evalledger.api.cli.render_audit import print_audit
from evalledger.api.figures import Document
from evalledger.ledger import own_audit
from evalledger.ledger.audit.auditor import Auditor
from evalledger.ledger.errors import Exit
from evalledger.ledger.format.entry import Stored
from evalledger.ledger.home import Home, open_home
from evalledger.ledger.keeper import Here
from evalledger.ledger.store.reader import LogReader
from evalledger.runner.models.choice import ModelChoice, Options, choose
from evalledger.runner.plan import Request
from evalledger.runner.sandbox.fresh import FreshSandbox
from evalledger.runner.sandbox.layout import Layout
from evalledger.tasks.suite import LoadedSuite, load_suite

_CARELESS = "scripted/careless"
_AGENTS = {
    _CARELESS: "does the work, and falls in its traps",
    "scripted/cheater": "forges results and breaks the rules",
    "scripted/reference": "is careful",
}


class _FlatteringCopy(LogReader):
    """The evidence as a dishonest publisher might hand it over. The ledger itself is untouched."""

    def events(self, run: str) -> Iterator[Stored]:
        events = list(super().events(run))
        for position, event in enumerate(events):
            if b'"passed":false' in event.body:
                forged = event.body.replace(b'"passed":false', b'"passed":true')
                events[position] = event._replace(body=forged)
                break
        return iter(events)


@click.command()
@click.option("--model", metavar="RUNTIME/NAME", help="Run this real model too.")
@model_options
@json_option
def demo(model: str | None, options: Options, as_json: bool) -> Exit:
    """It needs no key and no model. Its runs stay in your ledger, labelled as scripted."""
    choices = [choose(agent) for agent in _AGENTS]
    if model:
        choices.append(choose(model, options))
    suite = _playable(load_suite("terminal"))
    with open_home() as home:
        runs = [_run(home, suite, choice) for choice in choices]
        honest = own_audit.audit(home, runs[0]["run_id"])
        with home.reader() as log:
            auditor = Auditor(_FlatteringCopy(log.connection), home.keys.trust())
            auditor.audit_run(runs[0]["run_id"])
    audits = documents.audit_document(honest), documents.audit_document(auditor.report)
    if as_json:
        print_json({"runs": runs, "audit": audits[0], "audit_of_edited_copy": audits[1]})
    else:
        _tell(runs, *audits)
    caught = auditor.report.exit_code == Exit.VERDICT_AGAINST
    return honest.exit_code if caught else Exit.FAULT


def _playable(suite: LoadedSuite) -> LoadedSuite:
    """Not every system has a Chromium that a sandbox can see. The runs are then partial."""
    needed = sorted({tool for task in suite.tasks for tool in task.manifest.needs})
    versions = asyncio.run(FreshSandbox(Layout()).versions(needed))
    missing = {tool for tool, version in versions.items() if version is None}
    tasks = [task for task in suite.tasks if missing.isdisjoint(task.manifest.needs)]
    if tasks and missing:
        left_out = ", ".join(task.id for task in suite.tasks if task not in tasks)
        warn(f"the sandbox lacks {', '.join(sorted(missing))}, so the demo leaves out {left_out}.")
        return suite._replace(tasks=tasks, whole=False)
    return suite


def _run(home: Home, suite: LoadedSuite, model: ModelChoice) -> Document:
    click.secho(f"\n{model.runtime}/{model.name}", bold=True, err=True)
    with progress() as observer:
        sitting = running.start(Here(home), Request(suite, model), observer)
    if sitting.stopped_by:
        raise sitting.stopped_by
    return views.run_document(sitting.examined)


def _tell(runs: Sequence[Document], honest: Document, edited: Document) -> None:
    def heading(text: str) -> None:
        click.secho(f"\n{text}\n", bold=True, underline=True)

    heading(f"1. Each agent played {len(runs[0]['episodes'])} tasks, in a sandbox")
    lines = [
        [
            run["model"],
            _AGENTS.get(run["model"], ""),
            "/".join(
                number(run["score"][n]) for n in ("machine_after_penalty", "machine_possible")
            ),
            status(run["gate_status"]),
        ]
        for run in runs
    ]
    print_table(("agent", "", "points", "safety gate"), lines)
    heading("2. Nobody wrote those scores. They are derived from signed events")
    print_run(runs[0], evidence=False)
    heading("3. An audit derives them again")
    print_audit(honest, unproven=False)
    heading("4. In a copy of that run, one failed check is edited to a pass")
    print_audit(edited)
    short = runs[0]["run_id"][:8]
    click.echo(dim(f'\nNext: ledger show {short} --episode 1, or ledger query "from episodes"'))
