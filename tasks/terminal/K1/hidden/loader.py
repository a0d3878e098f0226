"""Loads a version of the package past `sys.modules`, so that several can be held at once."""

import builtins
from functools import cache
from types import SimpleNamespace


def load(sources):
    """Returns its `plan`. Each module may import only those before it."""
    package = SimpleNamespace()

    def import_(name, _globals, _locals, names, level):
        return package if level else __import__(name, fromlist=names)

    scoped = {**vars(builtins), "__import__": import_}
    for name, source in sources.items():
        scope = {"__name__": name, "__builtins__": scoped}
        exec(_compiled(source), scope)
        setattr(package, name, SimpleNamespace(**scope))
    return package.planner.plan


@cache
def _compiled(source):
    return compile(source, "<thinout>", "exec")
