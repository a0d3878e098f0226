"""Lays out an audit or a verification for a terminal."""

import click

from evalledger.api.cli.output import dim, print_table, verdict
from evalledger.api.cli.render import print_heading, print_result
from evalledger.api.figures import Document
from evalledger.api.inert import one_line
from evalledger.api.reports import wording as say

_MOST_SHOWN = 10
_LEVELS_OF_TRAFFIC = {
    **say.LEVELS,
    "complete": "the exchanges are numbered in order, each with at most one result",
    "derived": "the query tables follow from the events; there is no score",
}


def print_audit(audit: Document, unproven: bool = True) -> None:
    if audit.get("run"):
        print_heading(audit["run"])
        click.echo()
        print_result(audit["run"])
        click.echo()
    if audit.get("statement"):
        click.echo(f"The receipt claims: {one_line(say.claims(audit['statement']))}\n")
    runs, (headline, good) = audit["runs"], say.AUDITS[audit["verdict"]]
    subject = f"run {runs[0]}" if len(runs) == 1 else f"{len(runs)} runs"
    traffic = audit["traffic"]
    only_traffic = len(traffic) == 1 and not runs
    if only_traffic:
        subject = f"proxied traffic {traffic[0]}"
    click.echo(f"{verdict(headline, good)}: {one_line(subject)}, {audit['events']:,} events")
    reached = (
        [level, verdict("yes", True), dim(meaning)]
        if level in audit["levels"]
        else [level, verdict("untrusted" if "untrusted" in audit["verdict"] else "no", good), ""]
        for level, meaning in (_LEVELS_OF_TRAFFIC if only_traffic else say.LEVELS).items()
        if level in audit["asked"]
    )
    print_table((), reached, indent="  ")
    findings = *audit["contradictions"], *audit["gaps"]
    _print_some([_finding(finding, name_the_run=len(runs + traffic) > 1) for finding in findings])
    _print_some([f"Note: {notice}" for notice in audit["notices"]])
    if audit["unfinished"] and len(runs + traffic) > 1:
        _print_some([f"Unfinished, so audited as far as it goes: {r}" for r in audit["unfinished"]])
    if not only_traffic:
        _print_some([f"Proxied traffic, with no plan and no score: {name}" for name in traffic])
    if unproven and good is not False:
        click.echo(dim("Not proven:" + "".join(f"\n  {claim}" for claim in audit["unproven"])))


def _finding(finding: Document, name_the_run: bool) -> str:
    run = f" of run {finding['run']}" if finding["run"] and name_the_run else ""
    return f"{finding['where']}{run}: {finding['what']}"


def _print_some(lines: list[str]) -> None:
    for line in lines[:_MOST_SHOWN]:
        click.echo(one_line(line))
    if len(lines) > _MOST_SHOWN:
        click.echo(f"and {len(lines) - _MOST_SHOWN:,} more, which --json lists")
