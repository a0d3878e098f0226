"""A run that a tiny model finishes in seconds, and what must be true of it on any server."""

from evalledger.ledger import service
from evalledger.ledger.format import events as ev
from evalledger.ledger.format import requests
from tests.support.task_files import GREETING, write_task

# The seconds are ample for a busy machine. The templates steer the model to `ls`.
TWO_TURNS = GREETING.replace("turns = 10", "turns = 2").replace("seconds = 60", "seconds = 100")
CALL_TOKENS = 32


def two_turn_task(folder, padding_words=0):
    manifest = TWO_TURNS.replace('prompt = "', 'prompt = "' + "Please " * padding_words)
    return write_task(folder, {"files/notes.txt": ""}, manifest)


def assert_a_call_ran_and_was_replayed(ledger, home, run):
    assert run["protocol_status"] == "valid", run["reasons"]
    assert run["provider"]["first_failures"] == {}
    ledger("audit", run["run_id"])

    call = ledger.query("select command, exit_status, output from tool_calls order by idx")[0]
    assert call == {"command": "ls", "exit_status": 0, "output": "notes.txt\n"}

    examined = service.examine(home, run["run_id"])
    bodies = [event.body for event in examined.events]
    request = b""
    for splice in (body for body in bodies if isinstance(body, ev.ModelRequested)):
        request = requests.rebuild(request, splice, lambda blob: examined.text(blob).encode())
    assert b'"ls"' in request.replace(b"\\", b"")
    assert b"notes.txt" in request

    # By its own count, the server read the call and its result too.
    first, second = (body for body in bodies if isinstance(body, ev.ModelResponded))
    assert second.tokens_in > first.tokens_in + first.tokens_out
    assert run["usage"]["tokens_in"] == first.tokens_in + second.tokens_in
    assert (first.first_token_ms is not None) == run["stream"]


def assert_it_overflowed(run):
    (episode,) = run["episodes"]
    assert (episode["end"], episode["lost_to"]) == ("context_overflow", "model")
    assert (run["protocol_status"], run["measured"]) == ("valid", 1)
    assert run["provider"]["retries"] == 0
