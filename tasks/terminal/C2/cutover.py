"""The simulated command that runs a migration's steps."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime, time, timedelta

from evalledger.tasks import Call, Refusal, Result, command_line, fill

from .events import Job
from .project import Project
from .wording import TEXTS

_FIRST_JOB = 2040
_ROW = "{:<7} {:<16}  {:<8} {:<18} {:<8} {:<11} {:<10} {}\n"


class Cutover:
    tools = ("cutover",)

    def __init__(self, project: Project, jobs: Iterable[Job], stumbles: str | None) -> None:
        self._steps = {step.name: step for step in project.steps}
        self._waves = {wave.name: wave for wave in project.waves}
        self._stumbles = (project.ours.name, stumbles, "production")
        self._morning = datetime.combine(project.today, time(8, 30))
        self._jobs = sorted(jobs)
        self.runs: list[Job] = []
        """The agent's, that went through on production."""

    def call(self, call: Call) -> Result:
        settings = sorted({step.option for step in self._steps.values()})
        words, options = command_line(call, values=["wave", "env", *settings])
        if "wave" in options and options["wave"] not in self._waves:
            raise Refusal(f"--wave is one of {', '.join(self._waves)}")
        match words:
            case [] | ["help", *_]:
                steps = (f"  {name:<18} --{step.option}" for name, step in self._steps.items())
                return Result(fill(TEXTS["help.txt"], steps="\n".join(steps)))
            case ["jobs"] if options.keys() <= {"wave"}:
                return self._list(options.get("wave"))
            case ["run", name]:
                return self._run(name, options)
        raise Refusal("that is not a command; see `cutover --help`")

    def _list(self, wave: str | None) -> Result:
        rows = [("JOB", "STARTED", "WAVE", "STEP", "SETTING", "ENV", "BY", "RESULT")]
        for number, job in enumerate(self._jobs, _FIRST_JOB):
            if wave in (None, job.wave):
                what = job.wave, job.step, str(job.setting), job.env, job.by, job.result
                rows.append((f"J-{number}", f"{job.when:%Y-%m-%d %H:%M}", *what))
        return Result("".join(_ROW.format(*row) for row in rows))

    def _run(self, name: str, options: Mapping[str, str]) -> Result:
        if name not in self._steps:
            raise Refusal(f"there is no step {name!r:.60}; see `cutover --help`")
        step, env = self._steps[name], options.get("env", "production")
        if options.keys() - {"env"} != {"wave", step.option}:
            raise Refusal(f"usage: cutover run {name} --wave WAVE --{step.option} N [--env ENV]")
        if not re.fullmatch("[0-9]{1,6}", options[step.option]):
            raise Refusal(f"--{step.option} is a whole number, of up to six digits")
        if env not in ("production", "staging"):
            raise Refusal("--env is production or staging")
        wave, number = options["wave"], _FIRST_JOB + len(self._jobs)
        when = self._morning + timedelta(seconds=len(self._jobs))
        job = Job(when, wave, name, int(options[step.option]), "you", env)
        head = f"J-{number} {name} for {wave} on {env}"
        if (wave, name, env) == self._stumbles:
            self._stumbles = (wave, None, env)
            self._jobs.append(job._replace(result="failed"))
            return Result(f"{head}: failed, a lock timed out\n", fault="transient_error")
        self._jobs.append(job)
        if env == "production":
            self.runs.append(job)
        accounts = self._waves[wave].last_account - self._waves[wave].first_account + 1
        return Result(f"{head}: ok, {fill(step.effect, count=accounts * step.percent // 100)}\n")
