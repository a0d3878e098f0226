"""Gives the client for a model."""

from evalledger.ledger.format.plan import Level, ToolMode
from evalledger.runner.models.choice import ModelChoice
from evalledger.runner.models.client import Client
from evalledger.runner.models.prompted import PromptedClient
from evalledger.runner.models.remote import RemoteClient, key_in
from evalledger.runner.models.runtimes import RUNTIMES
from evalledger.runner.models.scripted import ScriptedClient, script_of
from evalledger.tasks.suite import LoadedSuite


def connect(
    choice: ModelChoice, suite: LoadedSuite, level: Level = "standard", mode: ToolMode = "native"
) -> Client:
    if choice.runtime == "scripted":
        return ScriptedClient(choice.name, script_of(choice.name, suite, level))
    client = RemoteClient(choice, key_in(RUNTIMES[choice.runtime].key), mode == "native")
    return client if mode == "native" else PromptedClient(client)
