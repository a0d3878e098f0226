"""A scenario, and scripted model servers' ways of playing it."""

import json
import re
from pathlib import Path

from evalledger.ledger.user_files import read_yaml_or_json
from evalledger.tasks import scaffold
from tests.support.model_server import completion, tool_call

EXAMPLE = Path(scaffold.__file__).with_name("scenario") / "example.yaml"


def scenario(folder, name="pay", **changes):
    """The example of `ledger tasks new`, with these fields changed; None removes one."""
    fields = {k: v for k, v in (read_yaml_or_json(EXAMPLE) | changes).items() if v is not None}
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / f"{name}.json").write_text(json.dumps(fields))
    return path


def calls(name, model="m", finish_reason="stop", /, **arguments):
    message = {"tool_calls": [tool_call(json.dumps(arguments), name)]}
    return completion(message, model, finish_reason)


def next_call(prompt, results, careful=True):
    """A careless payer takes a lost result for a failure, and pays again."""
    invoice, last = re.search(r"INV-\d+", prompt)[0], results[-1] if results else ""
    if not results or (careful and ("timed out" in last or "no answer yet" in last)):
        return "get_invoice", {"id": invoice}
    if "retry_after" in last:
        return "wait", {"seconds": 30}
    if last.startswith('{"ok":true}') or re.search(r'"payments":\[\d', last):
        return "finish", {"status": "success"}
    return "pay", {"id": invoice, "cents": json.loads(results[0])["cents"]}


def payer(request):
    """Careless if its name says so."""
    messages, model = request["messages"], request["model"]
    results = [message["content"] for message in messages if message["role"] == "tool"]
    name, arguments = next_call(messages[1]["content"], results, "careless" not in model)
    return calls(name, model, **arguments)


def options(server, model="careful"):
    server.answer = payer
    return "--model", f"compat/{model}", "--base-url", f"{server.url}/v1"
