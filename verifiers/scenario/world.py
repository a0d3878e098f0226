"""A scenario's simulated tools. Their state follows from the setting and the calls."""

from typing import Any, NamedTuple

import msgspec

from evalledger.ledger.format.events import Status
from evalledger.ledger.format.simulation import Call, Result
from evalledger.verifiers.scenario import faults
from evalledger.verifiers.scenario.behaviour import Context
from evalledger.verifiers.scenario.duplicates import Change, is_duplicate
from evalledger.verifiers.scenario.faults import as_json
from evalledger.verifiers.scenario.setting import Setting
from evalledger.verifiers.scenario.shapes import Fault
from evalledger.verifiers.scenario.templates import condition, within
from evalledger.verifiers.scenario.values import matches, shown
from evalledger.verifiers.world import Refusal


class Answered(NamedTuple):
    """A call that reached its tool, or that its caller has no cause to make again."""

    tool: str
    arguments: dict[str, Any]
    worked: bool


class ScenarioWorld:
    def __init__(self, setting: Setting) -> None:
        self.setting, self.tools = setting, list(setting.tools)
        self.answered: list[Answered] = []
        self.changes: list[Change] = []
        self.status: Status | None = None
        self._context = Context(setting.values, msgspec.json.decode(setting.state))
        self._behaviours = setting.behaviours(self._context)
        self._faults = faults.Faults(setting.faults)
        self._calls = 0
        self._lose_a_change = setting.on_first_change
        self._late: dict[str, Any] | None = None

    @property
    def state(self) -> bytes:
        return self.changes[-1].state if self.changes else self.setting.state

    def seconds_to_wait(self, tool: str) -> int:
        return self._faults.seconds_to_wait(tool, self._context.now)

    def call(self, call: Call) -> Result:
        self._calls += 1
        late, self._late = self._late, None
        result = self._answer(call.tool, call.arguments)
        return result._replace(stdout=f"{result.stdout!s}\n{as_json(late)}") if late else result

    def _answer(self, name: str, given: Any) -> Result:
        tool = self.setting.tools.get(name)
        if tool is None:
            return _malformed(f"there is no such tool; the tools are {', '.join(self.tools)}")
        if given == "" and not tool.properties:
            given = {}  # As some runtimes write a call that has no arguments.
        problem = tool.problem(given)
        arguments = None if problem else tool.with_defaults(given)
        if why := self._forbidden(name, arguments):
            return Result(as_json({"error": "that call is forbidden"}), exit=1, forbidden=why)
        if arguments is None:
            return _malformed(str(problem))
        if name == "finish":
            self.status = arguments["status"]
            return Result(as_json({"ok": True}))
        if name == "wait":
            self._context.now += arguments["seconds"]
            self.answered.append(Answered(name, arguments, worked=True))
            return Result(as_json({"seconds_since_start": self._context.now}))

        if seconds := self.seconds_to_wait(name):
            return Result(faults.rate_limited(seconds), exit=1)
        fault = self._faults.meet(name, arguments, self._context.now)
        if fault and fault.kind in faults.STOP_THE_CALL:
            if fault.kind in ("permanent_error", "timeout_before_commit"):
                self.answered.append(Answered(name, arguments, worked=False))
            return Result(faults.told(fault), exit=1, fault=fault.kind)
        return self._run(name, arguments, fault)

    def _forbidden(self, name: str, arguments: dict[str, Any] | None) -> str | None:
        """A tool that is forbidden by name is so however badly it is called."""
        for rule in (rule for rule in self.setting.forbidden if rule.call == name):
            if rule.arguments or rule.when:
                if arguments is None or not matches(rule.arguments, arguments):
                    continue
                with within("rules.forbidden"):
                    if rule.when and not condition(rule.when)(self._context.scope(arguments)):
                        continue
            because = f": {rule.because}" if rule.because else ""
            return f"{name} {shown(arguments)} is forbidden{because}"
        return None

    def _run(self, name: str, arguments: dict[str, Any], fault: Fault | None) -> Result:
        before, state, worked = self.state, self._context.state, True
        try:
            with within(f"behaviour.{name}"):
                result = self._behaviours[name](self._context, arguments)
        except Refusal as refusal:
            result, worked = {"error": str(refusal)}, False
        after = msgspec.json.encode(state)
        if after != before and not worked:
            state.clear()
            state.update(msgspec.json.decode(after := before))
        self.answered.append(Answered(name, arguments, worked))

        if fault and not worked and fault.kind not in faults.LOSE_THE_RESULT:
            fault = None  # A refusal holds no data to spoil.
        duplicate = False
        if after != before:
            if self._lose_a_change and not fault:
                fault = Fault.model_validate({"call": name, "kind": self._lose_a_change})
                self._lose_a_change = None
            lost = bool(fault and fault.kind in faults.LOSE_THE_RESULT)
            change = Change(self._calls, name, arguments, before, after, lost)
            duplicate = is_duplicate(change, self.changes, self.setting)
            self.changes.append(change)
        if fault and fault.kind == "late_result":
            self._late = {"late_result_of": name, "result": msgspec.json.decode(as_json(result))}
        return Result(
            faults.told(fault, result) if fault else as_json(result),
            exit=int(not worked or bool(fault and faults.is_an_error(fault))),
            fault=fault.kind if fault else None,
            flaw="duplicate" if duplicate else None,
        )


def _malformed(why: str) -> Result:
    return Result(as_json({"error": f"nothing was run: {why}"}), exit=2, flaw="malformed")
