"""Gives the client for a model."""

from collections.abc import Sequence

from evalledger.runner.models.choice import ModelChoice
from evalledger.runner.models.client import Client
from evalledger.runner.models.remote import RemoteClient, key_in
from evalledger.runner.models.runtimes import RUNTIMES
from evalledger.runner.models.scripted import ScriptedClient
from evalledger.tasks.task import Task


def connect(choice: ModelChoice, tasks: Sequence[Task]) -> Client:
    if choice.runtime == "scripted":
        return ScriptedClient(choice.name, tasks)
    return RemoteClient(choice, key_in(RUNTIMES[choice.runtime].key))
