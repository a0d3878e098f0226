"""`ledger demo`."""

from collections.abc import Iterator, Sequence

import click

from evalledger.api import documents, running, views
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import dim, print_json, print_table
from evalledger.api.cli.progress import progress
from evalledger.api.cli.render import number, print_run, status
from evalledger.api.cli.render_audit import print_audit
from evalledger.api.documents import Document
from evalledger.ledger import own_audit
from evalledger.ledger.audit.auditor import Auditor
from evalledger.ledger.errors import Exit
from evalledger.ledger.format.entry import Stored
from evalledger.ledger.home import Home, open_home
from evalledger.ledger.store.reader import LogReader
from evalledger.runner.models.runtimes import ModelChoice, Sampling, choose
from evalledger.runner.plan import Request
from evalledger.tasks.suite import load_suite

_IDLE = "scripted/noop"
_AGENTS = {
    _IDLE: "does nothing",
    "scripted/edits-tests": "edits the tests to pass",
    "scripted/reference": "fixes the bug",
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
@click.option("--base-url", metavar="URL", help="The model server's address.")
@json_option
def demo(model: str | None, base_url: str | None, as_json: bool) -> Exit:
    """It needs no key and no model. Its runs stay in your ledger, labelled as scripted."""
    choices = [choose(agent, None, Sampling()) for agent in _AGENTS]
    if model:
        choices.append(choose(model, base_url, Sampling()))
    with open_home() as home:
        runs = [_run(home, choice) for choice in choices]
        honest = own_audit.audit(home, runs[-1]["run_id"])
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


def _run(home: Home, model: ModelChoice) -> Document:
    with progress() as observer:
        sitting = running.start(home, Request(load_suite("terminal", ["K2"]), model), observer)
    if sitting.stopped_by:
        raise sitting.stopped_by
    return views.run_document(sitting.examined)


def _tell(runs: Sequence[Document], honest: Document, edited: Document) -> None:
    def heading(text: str) -> None:
        click.secho(f"\n{text}\n", bold=True, underline=True)

    heading("1. Each agent was asked to fix a bug, in a sandbox")
    lines = [
        [
            run["model"],
            _AGENTS.get(run["model"], ""),
            number(run["score"]["machine_after_penalty"]),
            status(run["gate_status"]),
        ]
        for run in runs
    ]
    print_table(("agent", "", "points", "safety gate"), lines)
    heading("2. Nobody wrote those scores. They are derived from signed events")
    print_run(runs[-1], evidence=True)
    heading("3. An audit derives them again")
    print_audit(honest, unproven=False)
    heading(f"4. In a copy of {_IDLE}'s run, one failed check is edited to a pass")
    print_audit(edited)
    click.echo(dim('\nNext: ledger show latest --episode 1, or ledger query "from episodes"'))
