import threading
import tomllib
from contextlib import closing
from types import SimpleNamespace

import pytest

from evalledger.ledger.home import Home
from tests.reliability.payer import options, scenario
from tests.service.samples import COMPLETION, HOSTILE, objectives, ranked
from tests.support.command import Ledger
from tests.support.forge import Forge
from tests.support.model_server import ModelServer, runs, says
from tests.support.service import serving
from tests.support.task_files import GREETING, write_task

SEEDS = "--seed", "s1", "--seed", "s2", "--seed", "s3"
HIDDEN_CHECK = """
[[checks]]
id = "hidden"
points = 1
file = "greeting.txt"
contains = "hidden-answer"
"""


@pytest.fixture
def served(ledger):
    with serving(ledger) as server:
        yield server


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One server with runs of every kind, for the tests that change nothing."""
    folder = tmp_path_factory.mktemp("site")
    ledger, ids = Ledger(folder / "home"), SimpleNamespace()
    task = write_task(folder / "task", {"files/notes.txt": "one\ntwo\n"}, GREETING + HIDDEN_CHECK)
    with ModelServer() as model:
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        page = (
            f'echo "{HOSTILE}" | tee index.html; echo hello >greeting.txt; echo three >>notes.txt'
        )
        model.script = [runs(page, "touch $'<b>\\xff'"), says(HOSTILE)]
        ids.public = ledger.json("run", task, *model.options)["run_id"]
        model.script = [runs("echo private-transcript | tee greeting.txt")]
        ids.private = ledger.json("run", task, *model.options)["run_id"]
        for name in ("careful", "careless"):
            arguments = scenario(folder / "suite"), *options(model, name), *SEEDS
            setattr(ids, name, ledger.json("run", *arguments)["run_id"])
        model.shutdown()
    (folder / "policy.toml").write_text("min_pass_hat_k = 0.85")
    ledger("gate", ids.careful, "--policy", folder / "policy.toml")
    with closing(Home(ledger.home)) as home:
        ids.strong, ids.twin = ranked(home, "strong", 23), ranked(home, "twin", 22)
        ids.weak, ids.hidden = ranked(home, HOSTILE, 2), ranked(home, "strong", 0)
        ids.open = Forge(home).run
    for name, run in vars(ids).items():
        if name not in ("private", "hidden"):
            ledger("publish", run)
    with serving(ledger, "--slo", objectives(folder, COMPLETION)) as server:
        machine, remote = server.producer()
        ids.remote = machine.json("run", task, "--model", "scripted/noop", *remote)["run_id"]
        server.runs, server.model_url, server.folder = ids, model.url, folder
        server.tokens = {scope: server.token(scope) for scope in ("read", "metrics")}
        server.tokens["ingest"] = tomllib.loads(remote[-1].read_text())["token"]
        yield server
