"""What happened on every machine, in true time."""

from typing import NamedTuple

from evalledger.tasks import Draw, Level

from .logs import SECOND, Log
from .schema import NEEDS, PLOTS, TABLES, WORDS, Schema, Statement

CLOCK_SET = {"db": "[1] LOG: system time was set", "pooler": 'msg="system time was set"'}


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
        errors = draw.sample([s for s in range(-130, 131, 26) if s], len(names))
        self.logs = {"edge": Log("edge", 0)}
        for name, error in zip(names, errors, strict=True):
            self.logs[name] = Log(name, error + draw.integer(-3, 3))
        self._ids = iter(range(draw.integer(0, 16**8), 2**60, 2_654_435_761))

        self._rounds = [self._begin]
        for _ in range(165 if hard else 100):
            self._rounds.append(self._rounds[-1] + draw.integer(14_000, 19_000))
        self._end = self._rounds.pop()
        # At hard, one clock is right for most of the log, though not during the incident.
        late = hard and draw.integer(0, 1) == 1
        opens = draw.integer(116, 120) if late else draw.integer(40, 44)
        plot = draw.choice(PLOTS[level])
        closes, repaired = opens + len(plot["window"]), opens + len(plot["window"]) + 36
        early = sorted(draw.sample(range(5, opens - 5), len(plot["early"])))
        steps = dict(zip(early, plot["early"], strict=True))
        jobs = self._run_jobs(
            {**steps, **dict(enumerate(plot["window"], opens)), repaired: plot["repair"]}
        )
        self.trigger = jobs[opens + ["!" in step for step in plot["window"]].index(True)]
        if hard:
            self._set_a_clock(self._rounds[opens - 27 if late else closes + 27], late)

        self.release, self.config = f"rel-{self._id()[:5]}", f"cfg-{self._id()[:5]}"
        noisy = self._misbehave(jobs[opens - draw.integer(6, 9)], jobs[repaired - 1])
        applied = draw.integer(self._rounds[opens], self._rounds[closes])
        self.logs["api"].record(applied, msg="config applied", id=self.config, changed="log_level")
        self.onset = self._rounds[closes] + draw.integer(0, 3000)
        self.first_failure = self._serve(self._rounds[opens], jobs[repaired].committed, noisy)
        self._renew_tokens()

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
                pooler.say(start + draw.integer(2, 40), f'msg="backend opened" backend={pid}')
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
        lease = f"backend={backend} client={self.runners[runner]}"
        logs["pooler"].say(time - 30, f"msg=lent {lease}")
        logs["pooler"].say(job.committed + 30, f"msg=returned {lease}")
        prefix = f"[{backend}] maint txid={txid} LOG:"
        logs["db"].say(time, f"{prefix} {statement.sql}")
        logs["db"].say(job.committed, f"{prefix} {'COMMIT' if statement.commits else 'ROLLBACK'}")
        return job

    def _set_a_clock(self, time: int, goes_wrong: bool) -> None:
        log = self.logs[self._draw.choice([*CLOCK_SET, self._draw.choice(list(self.runners))])]
        log.wrong = range(time, 2**60) if goes_wrong else range(time)
        # First, so that no line of the same millisecond shows the new time ahead of it.
        log.lines.insert(0, (time, CLOCK_SET.get(log.machine, "kernel: system time was set")))

    def _misbehave(self, release: Job, rollback: Job) -> range:
        """The loud innocent: from just before the outage until just before its end."""
        draw, thumbs = self._draw, self.logs["thumbs"]
        for job, what in ((release, "installed"), (rollback, "rolled back")):
            thumbs.say(job.committed, f"INFO {self.release} {what} by {job.id} on {job.runner}")
        noisy = range(release.committed + SECOND, rollback.committed)
        for time in noisy[::900]:
            thumbs.say(time + draw.integer(0, 800), draw.choice(WORDS["alarms"]))
        return noisy

    def _serve(self, quiet_from: int, repaired: int, noisy: range) -> str:
        """Nobody asks for the route while the plot's window is open. Returns its first failure."""
        draw, table = self._draw, self.schema.table
        broken = NEEDS[self.schema.need]["error"]
        flaky = "preview failed: thumbs did not answer"
        time = self._begin
        while (time := time + draw.integer(300, 4500)) < self._end:
            asked = draw.choice(list(TABLES))
            error = flaky if time in noisy and draw.integer(0, 4) == 0 else None
            if asked == table and quiet_from - 4 * SECOND < time < self.onset + 2 * SECOND:
                continue
            if asked == table and self.onset < time < repaired + 3 * SECOND:
                if time > repaired - SECOND:
                    continue
                error = broken
            self._request(time, asked, error, reached_thumbs=error != broken)
        self._request(quiet_from - draw.integer(20_000, 60_000), table, flaky)
        self._request(quiet_from - draw.integer(0, 3000), table, None)
        return self._request(self.onset, table, broken, reached_thumbs=False)

    def _request(
        self, time: int, table: str, error: str | None, reached_thumbs: bool = True
    ) -> str:
        draw, logs = self._draw, self.logs
        rid, status = self._id(), 500 if error else 200
        path = f"/{table}/{draw.integer(1000, 99_999)}"
        size = 87 if error else draw.integer(900, 9000)
        logs["edge"].say(time, f'"GET {path} HTTP/1.1" {status} {size} rid={rid}')
        outcome = {"error": error} if error else {}
        logs["api"].record(time - 4, rid=rid, path=path, status=status, **outcome)
        if reached_thumbs:
            said = "ERROR no preview drawn" if error else "INFO preview drawn"
            logs["thumbs"].say(time - 12, f"{said} for {rid}")
        if size % 4 == 0:
            query = f"SELECT * FROM {table} WHERE {TABLES[table]} = $1 /* {rid} */"
            logs["db"].say(time - 60, f"[{900 + size % 7}] api LOG: {query}")
        return rid

    def _renew_tokens(self) -> None:
        for runner, address in self.runners.items():
            time = self._begin
            while (time := time + self._draw.integer(40_000, 70_000)) < self._end:
                token = f"tk-{self._id()}"
                self.logs["pooler"].say(time, f'msg="token issued" token={token} client={address}')
                self.logs[runner].say(time + 20, f"auth: now using {token}")
