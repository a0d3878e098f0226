"""`ledger leaderboard`."""

import json
from collections.abc import Iterator

import click

from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import dim, print_json, print_table, verdict, warn
from evalledger.api.cli.render import number
from evalledger.api.figures import Document
from evalledger.api.inert import one_line
from evalledger.api.leaderboards import leaderboard_document
from evalledger.ledger.errors import Exit
from evalledger.ledger.home import open_home

_SHORT_ID = 8
_MOST_DIAGNOSTICS = 20


@click.command()
@json_option
def leaderboard(as_json: bool) -> Exit:
    """A run is ranked if a model played the whole suite on the seeds s1, s2 and s3."""
    with open_home() as home:
        document = leaderboard_document(home)
    if as_json:
        print_json(document)
    else:
        for board in document["boards"]:
            _print_board(board)
        if not document["boards"]:
            click.echo("No run can be ranked yet. To make one:")
            click.echo("  ledger run terminal --seed s1 --seed s2 --seed s3 --model M\n")
        _print_diagnostics(document["diagnostics"])
    return warn_of_trouble(document)


def warn_of_trouble(document: Document) -> Exit:
    for kind in ("damaged", "unreadable"):
        if runs := document[kind]:
            warn(f"{kind} runs: {', '.join(runs)}. `ledger audit --all` gives the details.")
    if document["damaged"]:
        return Exit.VERDICT_AGAINST
    return Exit.INCONCLUSIVE if document["unreadable"] else Exit.OK


def _print_board(board: Document) -> None:
    judge, engine, rows = board["judge"], board["engine"], board["rows"]
    judged = f"judged by {judge['model']}" if judge else "machine checks only"
    click.secho(one_line(f"{board['suite']}, level {board['level']}, {judged}"), bold=True)
    terms = [
        f"suite {board['digest'][:12]}",
        f"{engine['name']} {engine['version']}, {engine['tool_mode']} tools",
        f"budgets of {number(board['budget_seconds'])} s in all",
        *([f"judge's weights {judge['weights'][:12]}"] if judge and judge["weights"] else []),
    ]
    click.echo(dim(one_line("; ".join(terms))) + "\n")
    header = (
        "rank",
        "row",
        "model",
        f"of {number(board['possible'])}",
        "95% interval",
        "tied with row",
    )
    print_table((*header, "runs", "not counted"), map(_line, rows))
    click.echo()
    for row in rows:
        click.echo(dim(one_line(f"row {row['row']}: {'; '.join(_particulars(row))}")))
    click.echo()


def _line(row: Document) -> list[str]:
    left_out = ", ".join(f"{len(ids)} {_words(why)}" for why, ids in row["left_out"].items() if ids)
    if left_out and (every := row["every_attempt"])["machine"] is not None:
        machine = f"{every['machine_after_penalty']:.1f}/{number(every['machine_possible'])}"
        left_out += f"; with them, machine {machine}"
    return [
        number(row["rank"]),
        str(row["row"]),
        one_line(" ".join(filter(None, (row["model"], row["quantisation"])))),
        "-" if row["points"] is None else f"{row['points']:.1f}",
        "{:.1f} to {:.1f}".format(*row["interval"]) if row["interval"] else "",
        ", ".join(map(str, row["tied_with"])),
        str(len(row["runs"])),
        verdict(left_out, None),
    ]


def _particulars(row: Document) -> Iterator[str]:
    yield json.dumps(row["parameters"])
    for name, field in ("k", "trials"), ("concurrency", "concurrency"):
        yield f"{name} {', '.join(map(str, row[field]))}"
    if row["weights"]:
        yield f"weights {row['weights'][:12]}"
    for why, runs in {"runs": row["runs"], **row["left_out"]}.items():
        if runs:
            yield f"{_words(why)} {' '.join(run[:_SHORT_ID] for run in runs)}"
    if row["restarts"]:
        yield f"{row['restarts']} restarted"


def _words(name: str) -> str:
    return name.replace("_", "-")


def _print_diagnostics(runs: list[Document]) -> None:
    def line(run: Document) -> list[str]:
        score = run["score"]
        machine = f"{number(score['machine_after_penalty'])}/{number(score['machine_possible'])}"
        why = "; ".join(run["reasons_by_status"]["ranking_status"])
        names = map(one_line, (run["run_id"][:_SHORT_ID], run["model"], run["suite"], run["level"]))
        return [*names, "-" if score["machine"] is None else machine, dim(one_line(why))]

    if runs:
        click.secho("Diagnostics, not ranked\n", bold=True)
        header = "run", "model", "suite", "level", "machine", "why"
        print_table(header, map(line, runs[::-1][:_MOST_DIAGNOSTICS]))
    if (more := len(runs) - _MOST_DIAGNOSTICS) > 0:
        click.echo(dim(f"and {more} older ones, which --json lists"))
