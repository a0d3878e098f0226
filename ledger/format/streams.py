"""Stream names. A stream is one producer's hash chain, and its name says whose.

The names are fixed by the plan, so two producers that take on the same attempt conflict at its
first event.
"""

from functools import lru_cache

from evalledger.ledger.format.events import Role

ROLE_OF_KIND: dict[str, Role] = {
    "keys": "root",
    "plan": "planner",
    "agent": "runner",
    "traffic": "runner",
    "exchange": "runner",
    "checks": "verifier",
    "judge": "judge",
    "receipts": "issuer",
    "gate": "issuer",
    "notes": "operator",
}

KEYS = "keys.1"
RECEIPTS = "receipts"
TRAFFIC = "traffic.1"


def plan(sitting: int) -> str:
    """Sitting 1 plans the run; each resume is a further one."""
    return f"plan.{sitting}"


def agent(episode: int, attempt: int) -> str:
    return f"agent.{episode}.{attempt}"


def checks(episode: int, attempt: int) -> str:
    return f"checks.{episode}.{attempt}"


def judge(episode: int, judging: int) -> str:
    return f"judge.{episode}.{judging}"


def exchange(number: int) -> str:
    return f"exchange.{number}"


@lru_cache(maxsize=4096)
def kind(stream: str) -> str:
    return stream.partition(".")[0]


@lru_cache(maxsize=4096)
def numbers(stream: str) -> tuple[int, ...]:
    return tuple(map(int, stream.split(".")[1:]))
