import threading
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from evalledger.ledger.home import Home
from tests.support.command import Ledger
from tests.support.model_server import ModelServer
from tests.support.task_files import write_task

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def nothing_is_remembered_in_the_users_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LEDGER_STATE", str(tmp_path_factory.mktemp("state")))
        patch.delenv("LEDGER_PASSPHRASE", raising=False)
        yield


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path / "home")


@pytest.fixture
def stranger(tmp_path):
    """An auditor on another machine, with no ledger."""
    auditor = Ledger(tmp_path / "stranger", own_machine=True)
    yield auditor
    assert not auditor.home.exists()


@pytest.fixture
def home(ledger):
    with closing(Home(ledger.home)) as opened:
        yield opened


@pytest.fixture
def greeting(tmp_path):
    return write_task(tmp_path / "greeting")


@pytest.fixture
def server():
    yield from _serving()


@pytest.fixture
def other_server():
    yield from _serving()


def _serving():
    with ModelServer() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.release.set()
        running.shutdown()
