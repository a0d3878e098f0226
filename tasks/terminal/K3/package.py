"""The package with holds, under one seed's rules. Only the task's own sources are run here."""

import builtins
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from evalledger.tasks import fill, texts

from .rules import HIDDEN, Rules

FILES = texts(Path(__file__).with_name("files"))
# Each imports only those before it.
_MODULES = ("errors", "money", "journal", "opening", "members", "stock", "loans", "desk", "report")


def policy(rules: Rules) -> str:
    return fill(HIDDEN["policy.txt"], **rules)


def load(rules: Rules, solved: str = HIDDEN["solved.py"]) -> SimpleNamespace:
    """Past `sys.modules`, because several seeds' packages are loaded at once."""
    package = SimpleNamespace(rules=SimpleNamespace(**rules))

    def import_(name: str, _globals: Any, _locals: Any, names: Sequence[str], level: int) -> Any:
        return package if level else __import__(name, fromlist=names)

    sources = {name: FILES[f"toolshed/{name}.py"] for name in _MODULES}
    for name, source in {"policy": policy(rules), **sources, "solved": solved}.items():
        module = ModuleType(name)
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": import_}
        exec(_compiled(source), vars(module))
        setattr(package, name, module)
    return package


@lru_cache(maxsize=64)
def _compiled(source: str) -> CodeType:
    return compile(source, "<toolshed>", "exec")
