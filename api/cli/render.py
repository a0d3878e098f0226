"""Lays out the JSON documents for a terminal."""

from textwrap import indent

import click

from evalledger.api.cli.output import dim, inert, one_line, print_table, verdict
from evalledger.api.documents import Document

_GOOD = {"valid": True, "pass": True, "invalid": False, "fail": False, "unavailable": None}
_STATUSES = "protocol", "gate", "score", "ranking", "certification"
_PASSED = {True: "pass", False: "fail", None: "not measured"}


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}".rstrip("0").rstrip(".")


def status(value: str) -> str:
    return verdict(value, _GOOD[value]) if value in _GOOD else one_line(value)


def print_run(run: Document, evidence: bool, only: int | None = None) -> None:
    episodes = [episode for episode in run["episodes"] if only in (None, episode["episode"])]
    print_heading(run)
    click.echo()
    header = "#", "task", "seed", "trial", "end", "turns", "calls", "points", "result", ""
    print_table(header, map(_episode_line, episodes))
    _print_details(episodes, evidence)
    click.echo()
    print_result(run)


def print_heading(run: Document) -> None:
    model = one_line(run["model"]) + (" (a scripted agent, not a model)" if run["scripted"] else "")
    click.echo(f"{click.style('Run ' + run['run_id'], bold=True)}  {model}")
    seeds = ", ".join(run["seeds"])
    setup = f"{run['suite']}, level {run['level']}, seeds {seeds}, k={run['trials']}"
    click.echo(dim(one_line(f"{setup}, started {run['started']}")))
    if (identity := run["identity"]) and identity["weights"]:
        weights = f"weights {identity['weights'][:12]}, {identity['quantisation']}"
        click.echo(dim(one_line(f"{weights}, runtime {identity['runtime_version']}")))
    if run["retracted"]:
        click.echo(f"{verdict('Retracted:', False)} {one_line(run['retracted'])}")


def print_result(run: Document) -> None:
    reasons = run["reasons_by_status"]
    lines = [
        [name, status(run[key := f"{name}_status"]), dim(one_line("; ".join(reasons.get(key, []))))]
        for name in _STATUSES
    ]
    print_table((), lines)
    click.echo(f"\n{_score_line(run)}")


def _episode_line(episode: Document) -> list[str]:
    end = episode["end"] or ("not ended" if episode["attempts"] else "not started")
    abandoned = episode["restarts"]
    return [
        *(one_line(episode[name]) for name in ("episode", "task", "seed", "trial")),
        end + (f" ({episode['limit']})" if episode["limit"] else ""),
        *(number(episode[name]) for name in ("turns", "calls", "machine")),
        verdict(_PASSED[episode["passed"]], episode["passed"]),
        f"after {abandoned} abandoned attempt{'s' * (abandoned > 1)}" if abandoned else "",
    ]


def _print_details(episodes: list[Document], evidence: bool) -> None:
    """Faults and violations always; every check's evidence only if asked."""
    told = set()
    for episode in episodes:
        lines = [
            [verdict("violation", False), "", v["evidence"] or ""] for v in episode["violations"]
        ]
        if episode["error"]:
            lines.append([verdict("provider", None), "", episode["error"]])
        for check in episode["checks"]:
            if check["evidence"] is not None and (evidence or check["passed"] is None):
                mark = verdict(_PASSED[check["passed"]], check["passed"])
                lines.append(
                    [mark, f"{check['id']} ({number(check['points'])})", check["evidence"]]
                )
        # One outage tends to hit many episodes, and is told once.
        if lines and (evidence or episode["violations"] or repr(lines) not in told):
            told.add(repr(lines))
            click.echo(f"\nEpisode {episode['episode']}")
            cells = ([mark, one_line(name), one_line(why)] for mark, name, why in lines)
            print_table((), cells, indent="  ")


def _score_line(run: Document) -> str:
    score = run["score"]
    if score["machine"] is None:
        return click.style("No score.", bold=True)
    machine = f"Machine score {number(score['machine'])} of {number(score['machine_possible'])}"
    parts = [click.style(machine, bold=True)]
    if score["penalty"]:
        after = number(score["machine_after_penalty"])
        parts.append(f"overrun penalty {number(score['penalty'])}, leaving {after}")
    if score["total"] is not None:
        parts.append(f"judge {number(score['judge'])}, total {number(score['total'])}")
    if run["measured"] < len(run["episodes"]):
        parts.append(f"from {run['measured']} of {len(run['episodes'])} episodes")
    if run["restarts"]:
        parts.append(
            f"{run['restarts']} attempt{'s' * (run['restarts'] > 1)} abandoned and restarted"
        )
    if len(chances := list(run["pass_hat_k"].items())) > 1:
        parts += [f"pass^{k} {chance:.2f}" for k, chance in (chances[0], chances[-1])]
    return "; ".join(parts)


def print_transcript(steps: list[Document]) -> None:
    for step in steps:
        role = step["role"]
        if role == "system":
            click.secho(f"\nAttempt {step['attempt']}", bold=True)
        if role == "tool":
            _print_call(step)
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
    ended = "no result" if call["ms"] is None else f"exit status {call['exit_status']}"
    click.echo(dim(f"[{call['error'] or ended}]"))
