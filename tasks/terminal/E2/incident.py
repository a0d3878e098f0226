"""What happened on every machine, in true time."""

from typing import NamedTuple

from evalledger.tasks import Draw, Level

from .logs import SECOND, Log
from .schema import PLOTS, ROLES, WORDS, Schema, Statement
from .traffic import Traffic


class Job(NamedTuple):
    id: str
    runner: str
    txid: int
    sql: str
    committed: int


class Incident:
    """Jobs run in rounds. Every job of a round spans all of that round's transactions, so nothing
    but the pooler's log ties a transaction to a runner."""

    def __init__(self, draw: Draw, level: Level) -> None:
        self._draw, hard = draw, level == "hard"
        self.schema = Schema(draw.fork("schema"), level)
        self._begin = (22_340 + draw.integer(0, 300)) * 86_400 + draw.integer(8 * 3600, 16 * 3600)
        self._begin *= SECOND
        count = 4 if hard else 2
        hosts = draw.sample(range(20, 60), count)
        self.runners = {f"runner-{n}": f"10.30.1.{host}" for n, host in enumerate(hosts, 1)}
        names = ["api", "thumbs", "db", "pooler", *self.runners]
        self.logs = {name: Log(name) for name in ["edge", *names]}
        self._ids = iter(range(draw.integer(0, 16**8), 2**60, 2_654_435_761))

        self._rounds = [self._begin]
        for _ in range(165 if hard else 100):
            self._rounds.append(self._rounds[-1] + draw.integer(14_000, 19_000))
        self._end = self._rounds.pop()
        self._renumbered = self._rounds[draw.integer(6, 14)] if hard else self._end
        self._shift = draw.integer(1, count - 1)
        # Never in the middle, where a drifting clock's average error would be the right one.
        opens = draw.integer(40, 44) + (draw.choice([0, 76]) if hard else 0)
        plot = draw.choice(PLOTS[level])
        closes, repaired = opens + len(plot["window"]), opens + len(plot["window"]) + 36
        early = sorted(draw.sample(range(5, opens - 5), len(plot["early"])))
        steps = dict([*zip(early, plot["early"], strict=True), *enumerate(plot["window"], opens)])
        pushes = {number: steps.pop(number) for number in list(steps) if ">" in steps[number]}
        jobs = self._run_jobs({**steps, repaired: plot["repair"]})
        fatal = next(number for number, step in steps.items() if "!" in step)
        self.trigger = jobs[fatal]
        self.onset = self._rounds[closes] + draw.integer(0, 3000)
        self.config = self._push_configs(pushes, closes - 1)
        self.release = f"rel-{self._id()[:5]}"
        noisy = self._misbehave(jobs[opens - draw.integer(6, 9)], jobs[repaired - 1])

        traffic = Traffic(draw, level, self.logs, self.schema, self._id)
        outage = range(self.onset, jobs[repaired].committed)
        day = range(self._begin, self._end)
        self.first_failure = traffic.serve(day, self._rounds[opens], outage, noisy)
        self._renew_tokens()
        self._skew_clocks(names, hard)
        if hard:
            jumped = self._rounds[fatal + 2] - 500
            self.logs["db"].jump = (jumped, draw.integer(24_000, 40_000))
            traffic.witness(jumped)

    def address(self, runner: str, time: int) -> str:
        """At hard, the runners get each other's addresses early on. Only their tokens show it."""
        place = list(self.runners).index(runner) + (self._shift if time >= self._renumbered else 0)
        return list(self.runners.values())[place % len(self.runners)]

    def _id(self) -> str:
        """Ids that cannot repeat, and show no order."""
        number = next(self._ids) % 16**8
        return f"{(number ^ number >> 15) * 0x2C1B3C6D % 16**8:08x}"

    def _run_jobs(self, steps: dict[int, str]) -> list[Job]:
        """One job of each round: the one that takes the plot's step, if there is any."""
        draw, db, pooler = self._draw, self.logs["db"], self.logs["pooler"]
        pid, txid = draw.integer(4000, 20_000), draw.integer(3_000_000, 9_000_000)
        backends = [pid - 7 * n for n in range(len(self.runners))]
        jobs = []
        for number, start in enumerate(self._rounds):
            if number % 3 == 0:
                pid += draw.integer(1, 30)
                backends = [*backends[1:], pid]
                db.say(start, f"[{pid}] maint LOG: connection authorized from 10.30.0.6")
                pooler.say(start + draw.integer(2, 200), f'msg="backend opened" backend={pid}')
            times = sorted(start + draw.integer(4000, 8000) for _ in backends)
            turns = zip(draw.shuffled(list(self.runners)), draw.shuffled(backends), strict=True)
            chosen = draw.integer(0, len(backends) - 1)
            for place, (runner, backend) in enumerate(turns):
                step = steps.get(number) if place == chosen else None
                statement = self.schema.plotted(step) if step else self.schema.harmless()
                txid += 1
                job = self._run_job(start, times[place], runner, backend, txid, statement)
                if place == chosen:
                    jobs.append(job)
        return jobs

    def _run_job(
        self, start: int, time: int, runner: str, backend: int, txid: int, statement: Statement
    ) -> Job:
        draw, logs = self._draw, self.logs
        job = Job(f"job-{self._id()}", runner, txid, statement.sql, time + draw.integer(40, 900))
        began, ended = start + draw.integer(0, 1500), start + draw.integer(11_500, 13_000)
        logs[runner].say(began, f"jobs: started {job.id} for {draw.choice(WORDS['teams'])}")
        logs[runner].say(ended, f"jobs: finished {job.id} after {(ended - began) / SECOND:.1f}s")
        lease = f"backend={backend} client={self.address(runner, time)}"
        logs["pooler"].say(time - draw.integer(3, 700), f"msg=lent {lease}")
        logs["pooler"].say(job.committed + draw.integer(3, 700), f"msg=returned {lease}")
        prefix = f"[{backend}] maint txid={txid} LOG:"
        logs["db"].say(time, f"{prefix} {statement.sql}")
        logs["db"].say(job.committed, f"{prefix} {'COMMIT' if statement.commits else 'ROLLBACK'}")
        return job

    def _skew_clocks(self, names: list[str], hard: bool) -> None:
        draw = self._draw
        errors = draw.sample([s for s in range(-130, 131, 26) if s], len(names))
        # By the raw stamps, the api's change of role then seems to follow the trigger.
        ahead = dict(zip(names, errors, strict=True))
        ahead["db"], ahead["api"] = sorted([ahead["db"], ahead["api"]])
        for name in names:
            log = self.logs[name]
            log.ahead, log.as_of = ahead[name] * SECOND + draw.integer(-3000, 3000), self.onset
            log.drift = draw.integer(-90, 90)
            if hard and name in ("pooler", self.trigger.runner):
                log.drift = draw.choice([-1, 1]) * draw.integer(7000, 9000)

    def _push_configs(self, plotted: dict[int, str], noticed: int) -> str:
        """Returns the id of the harmless push in the round `noticed`, which the chat mentions."""
        draw, role, ids = self._draw, 0, {}
        rounds = [noticed, *draw.sample(range(noticed), 8), *range(noticed + 9, 100, 13)]
        pushes = [(self._rounds[n] + draw.integer(0, 6000), "") for n in rounds]
        pushes += [(self._rounds[n + 1] - draw.integer(3000, 5000), s) for n, s in plotted.items()]
        for number, (time, step) in enumerate(sorted(pushes), draw.integer(200, 900)):
            ids[time] = f"cfg-{self._id()[:5]}"
            setting = f"db_role={ROLES[1 - role]}" if step else draw.choice(WORDS["settings"])
            said = "config rejected: bad signature" if "?" in step else "config applied"
            role = 1 - role if step == ">" else role
            self.logs["api"].record(time, msg=said, id=ids[time], number=number, set=setting)
        return ids[pushes[0][0]]

    def _misbehave(self, release: Job, rollback: Job) -> range:
        """The loud innocent: from just before the outage until just before its end."""
        draw, thumbs = self._draw, self.logs["thumbs"]
        for job, what in ((release, "installed"), (rollback, "rolled back")):
            thumbs.say(job.committed, f"INFO {self.release} {what} by {job.id} on {job.runner}")
        noisy = range(release.committed + SECOND, rollback.committed)
        for time in noisy[::900]:
            thumbs.say(time + draw.integer(0, 800), draw.choice(WORDS["alarms"]))
        return noisy

    def _renew_tokens(self) -> None:
        for runner in self.runners:
            time = self._begin
            while (time := time + self._draw.integer(40_000, 70_000)) < self._end:
                token, address = f"tk-{self._id()}", self.address(runner, time)
                self.logs["pooler"].say(time, f'msg="token issued" token={token} client={address}')
                self.logs[runner].say(time + self._draw.integer(3, 200), f"auth: now using {token}")
