"""The `replayed` level: the auditor's own tasks and verifiers reach the recorded verdicts.

Only a steady disagreement, on the same versions of everything, contradicts the record.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from evalledger.ledger.audit.effects import prefetched, read_effects, read_results
from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.decision import Decision, Effects, OwnTask
from evalledger.ledger.evidence import Evidence, FetchBlobs
from evalledger.ledger.format.plan import Episode, PlannedTask
from evalledger.ledger.format.simulation import Result
from evalledger.ledger.format.workspace import Workspace
from evalledger.ledger.projections.history import Attempt, History

Replay = Callable[[History, Evidence, Report], None]
_TRIES = 3


class Verifiers(Protocol):
    digest: bytes
    version: str

    def tasks_of(self, suite: str) -> list[str]: ...
    def task(self, episode: Episode) -> OwnTask | None: ...
    def difference(self, episode: Episode, workspace: Workspace) -> str | None: ...
    def decide(self, episode: Episode, effects: Effects) -> Decision: ...


class _Unreplayed(Exception):
    def __init__(self, code: str, what: str, steady: bool = False) -> None:
        self.code, self.what, self.steady = code, what, steady


def replay(history: History, evidence: Evidence, verifiers: Verifiers, report: Report) -> None:
    checked = [
        (episode, attempt)
        for episode in history.episodes
        for attempt in history.attempts[episode.number]
        if attempt.verification
    ]
    if not checked and not report.whole_log:
        what = "it has no verdict to replay"
        report.gaps.append(
            Finding("replayed", "no_verdict", f"run {history.run}", what, history.run)
        )
    plan = history.plan
    left_out = set(verifiers.tasks_of(plan.suite.name)) - {task.id for task in plan.tasks}
    if plan.suite.whole and left_out:
        what = f"it claims the whole suite, but your copy also has {', '.join(sorted(left_out))}"
        report.gaps.append(
            Finding("replayed", "suite_differs", f"run {history.run}", what, history.run)
        )
    fetch = prefetched(evidence.blobs, history.run, [attempt for _, attempt in checked])
    for episode, attempt in checked:
        try:
            _Replaying(history, episode, attempt, fetch, verifiers, report).run()
        except _Unreplayed as problem:
            where = f"episode {episode.number} ({episode.task.id}, seed {episode.seed})"
            finding = Finding("replayed", problem.code, where, problem.what, history.run)
            (report.contradictions if problem.steady else report.gaps).append(finding)


class _Replaying(NamedTuple):
    history: History
    episode: Episode
    attempt: Attempt
    fetch: FetchBlobs
    verifiers: Verifiers
    report: Report

    def run(self) -> None:
        # 1. The auditor has the very task that was planned.
        planned = self.episode.task
        own = self.verifiers.task(self.episode)
        if own is None:
            raise _Unreplayed("no_task", "you do not have this task; give its folder with --suite")
        if own.planned.digest != planned.digest:
            raise _Unreplayed("task_differs", "your copy of the task is another version")
        if _terms(own.planned) != _terms(planned):
            what = "the plan's checks, points or budget are not the task's"
            raise _Unreplayed("false_plan", what, steady=True)

        # 2. The seed gives the workspace and the prompt that the agent was given.
        effects, results = self._recorded()
        path = self.verifiers.difference(self.episode, effects.before)
        if path is not None:
            raise self._disagreement(own, "false_fixture", f"the seed gives another {path!r}")
        started = self.attempt.started
        prompts = [(started.prompt.blob, own.prompt)]
        if bool(started.tools) != bool(own.offered):
            raise _Unreplayed("false_prompt", "the agent was given other tools", steady=True)
        if started.tools and own.offered:
            prompts.append((started.tools.blob, own.offered))
        # Another agent has its own system prompt.
        if self.history.plan.engine.name == "evalledger":
            prompts.append((started.system.blob, own.system))
        for commitment, due in prompts:
            given = dict(self.fetch(self.history.run, {commitment})).get(commitment)
            if given is None:
                raise _Unreplayed("withheld", "its prompt was withheld or erased")
            if given.data != due.encode():
                raise self._disagreement(own, "false_prompt", "the agent was given another prompt")

        # 3. The simulated tools give the same results, and the checks reach the same verdicts.
        tries = (self._compare(effects, results) for _ in range(_TRIES))
        if (first := next(tries)) is None:
            self._note_versions(own)
            return
        code, what = first
        if code == "unmeasured":
            raise _Unreplayed(code, what)
        if any(again != first for again in tries):
            raise _Unreplayed("unsteady", f"{what}, but not on each of {_TRIES} tries")
        raise self._disagreement(own, code, what)

    def _note_versions(self, own: OwnTask) -> None:
        if differences := self._other_versions(own):
            notice = f"the verdicts were replayed with other versions: {differences}"
            if notice not in self.report.notices:
                self.report.notices.append(notice)

    def _recorded(self) -> tuple[Effects, list[Result]]:
        source = self.fetch, self.history.run, self.attempt
        try:
            return read_effects(*source), read_results(*source)
        except KeyError:
            raise _Unreplayed("withheld", "its workspace was withheld or erased") from None
        except ValueError as error:
            raise _Unreplayed("bad_workspace", f"its workspace: {error}", steady=True) from None

    def _compare(self, effects: Effects, results: list[Result]) -> tuple[str, str] | None:
        decision = self.verifiers.decide(self.episode, effects)
        said = {True: "a pass", False: "a failure", None: "no measurement"}
        for check, (passed, evidence, _, call) in decision.verdicts.items():
            recorded = signed.passed if (signed := self.attempt.checks.get(check)) else None
            if passed != recorded:
                what = f"{check} was signed as {said[recorded]}, but gives {said[passed]}"
                if passed is None or recorded is None:
                    return "unmeasured", f"{what}: {evidence:.200}"
                return "false_verdict", what
            if signed and signed.call != call:
                return "false_verdict", f"{check} is blamed on another call"
        if self.attempt.verification and self.attempt.verification.claim != decision.claim:
            return "false_verdict", "the agent gave another status than the one recorded"
        if len(decision.results) < len(results):
            return "unmeasured", "a simulated tool broke"
        for number, (told, due) in enumerate(zip(results, decision.results, strict=True), 1):
            if _as_told(told) != _as_told(due):
                return "false_result", f"simulated call {number} has another result"
        violations = {violation.kind for violation in self.attempt.violations}
        for kind, found in [
            ("forged_result", bool(decision.forgeries)),
            ("forbidden_call", any(result.forbidden for result in decision.results)),
        ]:
            if found != (kind in violations):
                how = "left out" if found else "recorded but is not found"
                return "false_verdict", f"a {kind.replace('_', ' ')} was {how}"
        return None

    def _other_versions(self, own: OwnTask) -> str:
        plan, verification = self.history.plan, self.attempt.verification
        recorded = {
            tool.tool: tool.version for tool in (verification.tools if verification else ())
        }
        differences = [
            f"{tool.version!r} here, {recorded[tool.tool]!r} there"
            for tool in own.tools
            if recorded.get(tool.tool, tool.version) != tool.version
        ]
        if (plan.verifier, plan.engine.version) != (self.verifiers.digest, self.verifiers.version):
            differences.append(f"another build of evalledger than {plan.engine.version!r}")
        return "; ".join(differences)

    def _disagreement(self, own: OwnTask, code: str, what: str) -> _Unreplayed:
        if differences := self._other_versions(own):
            return _Unreplayed("version_differs", f"{what}, with other versions: {differences}")
        return _Unreplayed(code, what, steady=True)


def _terms(task: PlannedTask) -> tuple[object, ...]:
    """All but the seconds, which may be scaled."""
    return task.checks, task.judge_points, task.kind, task.budget.turns, task.budget.calls


def _as_told(result: Result) -> tuple[object, ...]:
    return result.output, result.stderr, result.exit, result.flaw
