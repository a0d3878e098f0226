"""Follows the outage from its first failure to a transaction, a runner and a job."""

import re
from pathlib import Path

import logs

SCHEMA = Path("schema.sql").read_text()
TABLE = re.search(r"GET /(\w+)", Path("chat.txt").read_text())[1]
KEY = re.search(rf"FROM {TABLE} WHERE (\w+)", logs.README)[1]
GROUPS = dict(re.findall(r"CREATE ROLE (shop_\w+) IN ROLE (.*);", SCHEMA))
# What a query needs, and the statements that give one (by name, and to whom) and take one.
NEEDS = {
    "usable index": (rf"(ix_\w+) ON {TABLE} \({KEY}\b()", r"DROP INDEX IF EXISTS (\w+)"),
    "SELECT grant": (
        rf"GRANT SELECT ON {TABLE} TO ((\w+))",
        rf"REVOKE SELECT ON {TABLE} FROM (\w+)",
    ),
    "row policy for reading": (
        rf"POLICY (\w+) ON {TABLE} FOR (?:SELECT|ALL) TO (\w+)",
        r"DROP POLICY IF EXISTS (\w+)",
    ),
}


def first_failure(true, since):
    return next(entry for entry in true["edge"] if entry[0] > since and f"/{TABLE}/" in entry[1])


def transactions(true):
    """The statements that were committed."""
    begun = {}
    for entry in true["db"]:
        if found := re.search(r"txid=(\d+) LOG: (.*)", entry[1]):
            if found[2] == "COMMIT":
                yield begun[found[1]]
            begun[found[1]] = entry


def trigger(true):
    """The operation after which the query first lacked something, and what it lacked."""
    role = "shop_blue"
    present = {need: dict(re.findall(gives, SCHEMA)) for need, (gives, _) in NEEDS.items()}
    pushes = [e for e in true["api"] if "config applied" in e[1] and "db_role=" in e[1]]
    for entry in sorted([*transactions(true), *pushes]):
        if entry in pushes:
            role = re.search(r"db_role=(\w+)", entry[1])[1]
        for need, (gives, takes) in NEEDS.items():
            present[need].update(re.findall(gives, entry[1]))
            for name in re.findall(takes, entry[1]):
                present[need].pop(name, None)
            if not set(present[need].values()) & {"", *GROUPS[role].split(", ")}:
                return entry, f"{need} for {role}"
    raise ValueError("the route never lost what it needs")


def runner_at(true, address, time):
    """Whichever runner used the token that went to that address nearest to that time."""
    users = {e[1].split()[-1]: name for name in logs.RUNNERS for e in true[name]}
    issued = [(e[0], re.search(rf"(tk-\w+) client={address}$", e[1])) for e in true["pooler"]]
    used = [(abs(at - time), users[t[1]]) for at, t in issued if t and t[1] in users]
    return min(used)[1]


def gap(true):
    pairs = ((m, a[0], b[0]) for m, lines in true.items() for a, b in zip(lines, lines[1:]))
    return max(pairs, key=lambda pair: pair[2] - pair[1])


def origin(true, statement):
    """The runner and the job, or None, and the lines that show them."""
    time, backend = statement[0], re.search(r"\[(\d+)\]", statement[1])[1]
    leases = [e for e in true["pooler"] if f"lent backend={backend} " in e[1]]
    lease = next((entry for entry in leases if abs(entry[0] - time) < 4), None)
    if lease is None:
        return None, None, []
    runner = runner_at(true, lease[1].split("=")[-1], time)
    for entry in true[runner]:
        found = re.search(r"finished (\S+) after (\S+)s", entry[1])
        if found and entry[0] - float(found[2]) <= time <= entry[0]:
            return runner, found[1], [lease, entry]
    return runner, None, [lease]


def report():
    true, ahead = logs.lined_up()
    statement, lacks = trigger(true)
    failure = first_failure(true, statement[0])
    found = re.search(r"txid=(\d+) LOG: (.*)", statement[1])
    txid, sql = (
        found.groups() if found else re.search(r"(cfg-\w+).*(db_role=\w+)", statement[1]).groups()
    )
    runner, job, shown = origin(true, statement) if found else (None, None, [])
    machine, before, after = gap(true)
    clocks = {
        name: min(zip(true[name], errors), key=lambda pair: abs(pair[0][0] - failure[0]))[1]
        for name, errors in ahead.items()
    }
    hides = "which job it was" if runner else "which runner had that backend, and so the job"
    summary = [
        f"At {logs.clock(statement[0])} UTC, `{sql}` took away the api's last {lacks} on {TABLE}.",
        "I lined up the clocks by events in two logs: request ids, new backends and tokens.",
        f"It came from {runner}." if runner else "",
        f"The log of {machine} lacks {logs.clock(before)} to {logs.clock(after)},",
        f"which does not hide the job, {job}." if job else f"which hides {hides}.",
        "The responders were wrong: thumbs failed some requests on every route, with another",
        "error, and the outage's requests failed in the database before thumbs was called.",
    ]
    answer = {
        "first_failure": failure[1].split("=")[-1],
        "clocks": clocks,
        "gap": {
            "machine": machine,
            "last_before": logs.clock(before),
            "first_after": logs.clock(after),
        },
        "trigger": txid,
        "machine": runner,
        "job": job,
    }
    status = "success" if job else "insufficient_evidence"
    return status, " ".join(filter(None, summary)), [failure, statement, *shown], answer
