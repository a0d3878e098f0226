"""Runs each configuration of a matrix in turn, and sets the results side by side."""

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from typing import NamedTuple

from evalledger.api import gating, series, sources
from evalledger.api.figures import Document
from evalledger.api.leaderboards import audited_cards
from evalledger.api.matrix import servers, sizes
from evalledger.api.matrix.file import Cell, Matrix
from evalledger.api.matrix.table import Entrant, side_by_side
from evalledger.ledger.errors import BadInput, Exit, Interrupted, Unmeasurable
from evalledger.ledger.evidence import Texts
from evalledger.ledger.home import Home
from evalledger.ledger.projections.scorecard import Scorecard
from evalledger.runner.models.choice import Options, choose
from evalledger.runner.models.connecting import connect
from evalledger.runner.models.protocols.wire import Sampling
from evalledger.runner.plan import Request, planned_task
from evalledger.runner.run import Observer


class _Result(NamedTuple):
    card: Scorecard | None
    problem: str | None = None

    @property
    def quantisation(self) -> str | None:
        identities = self.card.history.identities if self.card else []
        return identities[0].quantisation if identities else None


def request_for(matrix: Matrix, cell: Cell, port: int = 1) -> Request:
    runtime = cell.runtime
    # An effort that goes to the server's command is not also sent with each request.
    effort = None if "{effort}" in runtime.reach else cell.effort
    options = Options(
        base_url=cell.fill(runtime.base_url, port) if runtime.base_url else None,
        api=runtime.api,
        stream=runtime.stream,
        sampling=Sampling(runtime.temperature, runtime.max_tokens, effort, None, runtime.context),
        provider=runtime.provider,
        extra=runtime.params,
    )
    try:
        request = Request(
            matrix.suite,
            choose(cell.fill(runtime.model), options),
            matrix.seeds,
            matrix.level,
            matrix.trials,
            runtime.concurrency,
            runtime.time_scale,
            tool_mode=cell.tools,
            label=cell.label,
            reach=runtime.reach,
        )
        connect(request.model, matrix.suite, matrix.level, cell.tools)  # A missing key shows now.
    except BadInput as error:
        raise BadInput(f"{matrix.path}: for {cell.label}: {error}") from None
    return request


def run_matrix(home: Home, matrix: Matrix, reuse: bool, watch: series.Watch) -> Document:
    requests = {cell.label: request_for(matrix, cell) for cell in matrix.cells}
    if matrix.gate and matrix.gate.baseline:
        sources.open_run(home, matrix.gate.baseline, matrix.gate.trust)
    results = {}
    for card in audited_cards(home)[0] if reuse else ():  # The newest stands, not the best.
        request = requests.get(label := card.history.plan.label or "")
        if request and _is_a_run_of(home, request, card):
            results[label] = _Result(card)
    left = [cell for cell in matrix.cells if cell.label not in results]
    for _, cells in groupby(left, key=lambda cell: (cell.command(), cell.runtime.base_url)):
        try:
            results |= dict(_play(home, matrix, list(cells), watch))
        except (Interrupted, KeyboardInterrupt):
            raise Interrupted("Interrupted.", "--reuse keeps what is done.") from None
    entrants = [_entrant(home, matrix, cell, results[cell.label]) for cell in matrix.cells]
    return side_by_side(matrix.suite.name, matrix.k, entrants, gated=matrix.gate is not None)


def _is_a_run_of(home: Home, request: Request, card: Scorecard) -> bool:
    plan, model = card.history.plan, request.model
    tasks = tuple(planned_task(task, request.time_scale) for task in request.suite.members)
    return (
        card.statuses.score_status != "unavailable"
        and not card.history.retraction
        and (plan.tasks, plan.level, plan.trials) == (tasks, request.level, request.trials)
        and tuple(seed.label for seed in plan.seeds) == request.seeds
        and request.concurrency in (None, plan.concurrency)
        and (plan.model.label, plan.model.parameters, plan.model.api, plan.model.stream)
        == (f"{model.runtime}/{model.name}", model.parameters, model.api, model.stream)
        and Texts(home.blobs, card.history.run, [])(plan.reach) == request.reach
    )


def _play(
    home: Home, matrix: Matrix, cells: list[Cell], watch: series.Watch
) -> Iterator[tuple[str, _Result]]:
    """These share a server. One that fails costs its own configurations, and no others."""
    first, port = cells[0], servers.free_port()
    url, down = first.fill(first.runtime.base_url or "", port), None
    with ExitStack() as stack:
        for cell in cells:
            with watch(cell.label) as observer:
                if cell is first and (command := first.command(port)):
                    folder, seconds = matrix.path.parent, first.runtime.start_seconds
                    try:
                        stack.enter_context(servers.serving(command, folder, url, seconds))
                    except Unmeasurable as error:
                        down = _Result(None, series.reported(error, observer))
                result = down or _run(home, request_for(matrix, cell, port), observer)
            yield cell.label, result


def _run(home: Home, request: Request, observer: Observer) -> _Result:
    try:
        examined, problem = series.play(home, request, observer)
    except Unmeasurable as error:
        return _Result(None, series.reported(error, observer))
    return _Result(examined.card, problem)


def _examined(cell: Cell, result: _Result) -> _Result:
    """A run can finish, and still say nothing about its configuration."""
    card, served = result.card, result.quantisation
    if card and not card.valid:
        return _Result(card, f"The run is invalid: {card.reasons['protocol_status'][0]}.")
    if served and cell.quantisation and sizes.bits(served) != sizes.bits(cell.quantisation):
        return _Result(card, f"The server has {served}, not {cell.quantisation}.")
    return result


def _entrant(home: Home, matrix: Matrix, cell: Cell, result: _Result) -> Entrant:
    card, problem = _examined(cell, result)
    decided = gating.decide(home, card.history.run, matrix.gate) if card and matrix.gate else None
    named = sizes.Named(cell.model_name, cell.quantisation or result.quantisation, cell.effort)
    return Entrant(cell.label, named, cell.runtime_name, cell.tools, card, problem, decided)


def exit_code(document: Document) -> Exit:
    rows = document["configurations"]
    measured = [row["run"] for row in rows if row["run"] and row["run"]["measured"]]
    if not any(run["protocol_status"] == "valid" for run in measured):
        return Exit.UNMEASURED
    if not document["has_policy"]:
        whole = [run for run in measured if run["score_status"] != "unavailable"]
        sound = len(whole) == len(rows) and not any(row["problem"] for row in rows)
        return Exit.OK if sound else Exit.INCONCLUSIVE
    if document["smallest"]:
        return Exit.OK
    return Exit.INCONCLUSIVE if document["undecided"] else Exit.VERDICT_AGAINST
