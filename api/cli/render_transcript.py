"""Lays out an episode's transcript for a terminal."""

from textwrap import indent

import click

from evalledger.api.cli.output import dim
from evalledger.api.figures import Document
from evalledger.api.inert import inert, one_line


def print_transcript(steps: list[Document]) -> None:
    for step in steps:
        role = step["role"]
        if role == "system":
            click.secho(f"\nAttempt {step['attempt']}", bold=True)
        if role in ("tool", "simulated"):
            (_print_call if role == "tool" else _print_simulated)(step)
            continue
        for label, text in (("reasoning", step.get("reasoning")), (role, step["text"])):
            if text:
                click.echo(f"\n{dim(label)}\n{indent(inert(text.rstrip()), '  ')}")


def _print_call(call: Document) -> None:
    asked = call["command"] or f"{call['tool']} {call['arguments']}"
    click.echo(dim(f"\nturn {call['turn']}, event {call['idx']}"))
    click.secho("$ " + inert(asked).replace("\n", "\n> "), fg="cyan")
    if call["output"]:
        click.echo(indent(inert(call["output"].rstrip("\n")), "  "))
    ended = "no result" if call["output"] is None else f"exit status {call['exit_status']}"
    if call["fault"]:
        click.echo(dim(one_line(f"[injected {call['fault']}]")))
    elif call["error"] or call["command"] or call["output"] is None:
        click.echo(dim(f"[{call['error'] or ended}]"))


def _print_simulated(call: Document) -> None:
    faults = "".join(f", injected {fault}" for fault in call["faults"])
    made = f"{call['tool']} {call['arguments']:.200}"
    click.echo(dim(one_line(f"  simulated: {made}: exit {call['exit_status']}{faults}")))
