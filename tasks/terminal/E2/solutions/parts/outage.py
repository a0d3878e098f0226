"""Follows the outage from its first failure to a transaction, a runner and a job."""

import json
import re
from pathlib import Path

import logs

SCHEMA = Path("schema.sql").read_text()
TABLE = re.search(r"GET /(\w+)", Path("chat.txt").read_text())[1]
KEY = re.search(rf"FROM {TABLE} WHERE (\w+)", logs.README)[1]
GROUP = re.search(r"api LOGIN IN ROLE (.*);", SCHEMA)[1].replace(", ", "|")
# By a word of the api's error: what the query lacks, and the statements that give and take one.
NEEDS = {
    "timeout": ("usable index", rf"(ix_\w+) ON {TABLE} \({KEY}\b", r"DROP INDEX IF EXISTS (\w+)"),
    "denied": (
        "SELECT grant",
        rf"GRANT SELECT ON {TABLE} TO ({GROUP})",
        rf"REVOKE SELECT ON {TABLE} FROM (\w+)",
    ),
    "0 rows": (
        "row policy for reading",
        rf"POLICY (\w+) ON {TABLE} FOR (?:SELECT|ALL) TO (?:{GROUP})",
        r"DROP POLICY IF EXISTS (\w+)",
    ),
}


def first_failure(true):
    return next(entry for entry in true["api"] if '"error": "query' in entry[1])


def transactions(true):
    """The statements that were committed."""
    begun = {}
    for entry in true["db"]:
        if found := re.search(r"txid=(\d+) LOG: (.*)", entry[1]):
            if found[2] == "COMMIT":
                yield begun[found[1]]
            begun[found[1]] = entry


def trigger(true, gives, takes):
    present = set(re.findall(gives, SCHEMA))
    for entry in transactions(true):
        present = (present | set(re.findall(gives, entry[1]))) - set(re.findall(takes, entry[1]))
        if not present:
            return entry
    raise ValueError("the route never lost what it needs")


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
    runner = logs.RUNNERS[lease[1].split("=")[-1]]
    for entry in true[runner]:
        found = re.search(r"finished (\S+) after (\S+)s", entry[1])
        if found and entry[0] - float(found[2]) <= time <= entry[0]:
            return runner, found[1], [lease, entry]
    return runner, None, [lease]


def report():
    true, ahead = logs.lined_up()
    failure = first_failure(true)
    lacks, gives, takes = next(need for word, need in NEEDS.items() if word in failure[1])
    statement = trigger(true, gives, takes)
    txid, sql = re.search(r"txid=(\d+) LOG: (.*)", statement[1]).groups()
    runner, job, shown = origin(true, statement)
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
        "first_failure": json.loads(failure[1])["rid"],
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
