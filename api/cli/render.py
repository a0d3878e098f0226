"""Lays out a run for a terminal."""

from collections.abc import Iterator, Sequence

import click

from evalledger.api.cli.output import dim, print_table, verdict
from evalledger.api.cli.reporting import print_blocks
from evalledger.api.figures import Document
from evalledger.api.inert import one_line
from evalledger.api.reports.run import reliability_blocks, statuses, task_table
from evalledger.api.reports.wording import model_of

_GOOD = {"valid": True, "pass": True, "invalid": False, "fail": False, "unavailable": None}
_EVIDENCE = {
    "weights_digest": "the weights' digest",
    "reported": "reported by the server",
    "echoed": "only an echo of the name",
    "scripted": "scripted",
}
_BAR = 20
_PASSED = {True: "pass", False: "fail", None: "not measured"}


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}".rstrip("0").rstrip(".")


def status(value: str) -> str:
    return verdict(value, _GOOD[value]) if value in _GOOD else one_line(value)


def print_run(run: Document, evidence: bool, only: int | None = None) -> None:
    episodes = [episode for episode in run["episodes"] if only in (None, episode["episode"])]
    print_heading(run)
    tasks = run["reliability"]["tasks"] if run["reliability"] else []
    repeated = only is None and len(episodes) > len(tasks) > 0
    if repeated and all(task["kind"] == "scenario" for task in tasks):
        print_blocks([task_table(run)])
        _print_details([episode for episode in episodes if episode["passed"] is None], False)
    else:
        _print_episodes(run, episodes)
        _print_details(episodes, evidence)
    print_blocks(reliability_blocks(run) if repeated else ())
    click.echo()
    print_result(run)


def _print_episodes(run: Document, episodes: list[Document]) -> None:
    click.echo()
    figures = "turns", "calls", "machine", *(["judge"] if run["judge"] else [])
    header = "#", "task", "seed", "trial", "end", *figures, "result", ""
    print_table(header, (_episode_line(episode, figures) for episode in episodes))


def print_heading(run: Document) -> None:
    model = one_line(model_of(run))
    click.echo(f"{click.style('Run ' + run['run_id'], bold=True)}  {model}")
    seeds = ", ".join(run["seeds"])
    setup = f"{run['suite']}, level {run['level']}, seeds {seeds}, k={run['trials']}"
    setup += ", prompted tools" * (run["tool_mode"] == "prompted")
    setup += f", judged by {run['judge']}" if run["judge"] else ""
    click.echo(dim(one_line(f"{setup}, started {run['started']}")))
    if run["identity"] and not run["scripted"]:
        answered = f"answered as {', '.join(run['answered_as'])}; " if run["answered_as"] else ""
        click.echo(dim(one_line(answered + identity_line(run["identity"]))))
    if run["retracted"]:
        click.echo(f"{verdict('Retracted:', False)} {one_line(run['retracted'])}")


def identity_line(identity: Document) -> str:
    particulars = {
        "weights {:.12}": identity["weights"],
        "{}": identity["quantisation"],
        "from {}": identity["source"],
        "runtime {}": identity["runtime_version"],
        "context {:,}": identity["context_tokens"],
    }
    known = [form.format(value) for form, value in particulars.items() if value]
    return ", ".join([*known, f"evidence: {_EVIDENCE[identity['evidence']]}"])


def _usage_lines(run: Document) -> Iterator[str]:
    usage, provider = run["usage"], run["provider"]
    if usage["replies"] and not run["scripted"]:
        parts = [f"{usage['replies']:,} replies"]
        if usage["tokens_in"] is not None:
            cached = f" ({usage['tokens_cached']:,} cached)" if usage["tokens_cached"] else ""
            parts.append(f"{usage['tokens_in']:,} tokens in{cached}, {usage['tokens_out']:,} out")
        if usage["cost"] is not None:
            parts.append(f"cost {usage['cost']:.4f}")
        for name, field in ("latency", "ms"), ("first token", "first_token_ms"):
            if usage[field]:
                parts.append("{} p50 {p50:,} ms, p95 {p95:,} ms".format(name, **usage[field]))
        yield "; ".join(parts)
    counted = {
        "failed at first": provider["first_failures"],
        f"failed in our {provider['retries']} retries": provider["retry_failures"],
        "episodes lost to": provider["lost_to"],
    }
    for name, counts in counted.items():
        if said := [f"{n} {kind.replace('_', ' ')}" for kind, n in counts.items() if n]:
            yield f"{name}: {', '.join(said)}"


def print_result(run: Document) -> None:
    if len(run["dimensions"]) > 1:
        print_profile(run["dimensions"])
        click.echo()
    lines = [[name, status(value), dim(one_line(why))] for name, value, why in statuses(run)]
    print_table((), lines)
    click.echo()
    for line in _usage_lines(run):
        click.echo(dim(line))
    click.echo(_score_line(run))


def print_profile(dimensions: Sequence[Document]) -> None:
    judged = dimensions[0]["total"] is not None

    def line(own: Document) -> list[str]:
        name = one_line(own["dimension"])
        if own["machine"] is None:
            return [name, verdict("not measured", None), *[""] * (len(header) - 2)]
        final = own["total" if judged else "machine_after_penalty"]
        possible = own["machine_possible"] + own["judge_possible"] * judged
        filled = round(_BAR * final / (possible or 1))
        return [
            name,
            *(f"{number(own[part])}/{number(own[f'{part}_possible'])}" for part in parts),
            f"{number(final)}/{number(possible)}",
            "█" * filled + dim("·" * (_BAR - filled)),
        ]

    parts = ("machine", "judge") if judged else ("machine",)
    header = "dimension", *parts, "after penalties", ""
    print_table(header, map(line, dimensions))


def _episode_line(episode: Document, figures: Sequence[str]) -> list[str]:
    end = episode["end"] or ("not ended" if episode["attempts"] else "not started")
    abandoned = episode["restarts"]
    notes = [
        *(f"{failure['kind']} at step {failure['step']}" for failure in episode["failures"]),
        *[f"after {abandoned} abandoned attempt{'s' * (abandoned > 1)}"] * bool(abandoned),
    ]
    return [
        *(one_line(episode[name]) for name in ("episode", "task", "seed", "trial")),
        end + (f" ({episode['limit']})" if episode["limit"] else ""),
        *(number(episode[name]) for name in figures),
        verdict(_PASSED[episode["passed"]], episode["passed"]),
        ", ".join(notes),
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
                kept = " [see --attachments]" if check["attachments"] else ""
                name = f"{check['id']} ({number(check['points'])})"
                lines.append([mark, name, check["evidence"] + kept])
        if (judging := episode["judging"]) and (evidence or judging["points"] is None):
            graded = f"{number(judging['points'])} of {number(judging['possible'])}"
            result = judging["result"].replace("_", " ") if judging["points"] is None else graded
            lines.append([click.style("judge", bold=True), result, judging["reasons"] or ""])
        # One outage tends to hit many episodes, and is told once.
        if lines and (evidence or episode["violations"] or repr(lines) not in told):
            told.add(repr(lines))
            click.echo("\n" + one_line("Episode {episode}: {task}, {seed}".format(**episode)))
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
        total, before = number(score["total"]), number(score["total_before_penalty"])
        parts.append(f"judge {number(score['judge'])}")
        parts.append(click.style(f"total {total}", bold=True))
        parts[-1] += f" ({before} before penalties)" if before != total else ""
    if run["measured"] < len(run["episodes"]):
        parts.append(f"from {run['measured']} of {len(run['episodes'])} episodes")
    if run["restarts"]:
        parts.append(
            f"{run['restarts']} attempt{'s' * (run['restarts'] > 1)} abandoned and restarted"
        )
    if len(chances := list(run["pass_hat_k"].items())) > 1:
        parts += [f"pass^{k} {chance:.2f}" for k, chance in (chances[0], chances[-1])]
    return "; ".join(parts)
