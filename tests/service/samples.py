"""Runs and files for the service to serve."""

from evalledger.ledger.format import plan as p
from tests.support.forge import TASK, Forge

HOSTILE = "<script>window.pwned=1</script><img src=x onerror='window.pwned=1'>\u202e"


def ranked(home, model, passes):
    """A run of a scripted stand-in for a model, which passes its first `passes` episodes."""
    tasks = tuple(
        p.PlannedTask(f"T{n}", bytes(32), TASK.budget, TASK.checks, "terminal", f"d{n % 6}")
        for n in range(8)
    )
    seeds = tuple(map(p.Seed, ("s1", "s2", "s3")))
    forge = Forge(home, tasks=tasks, seeds=seeds, model=p.Model("compat", model, "{}"))
    for number in range(1, 25):
        forge.episode(number, model=model, b=number <= passes)
    forge.finish()
    return forge.run


def played(home, model, passes, trials=40, **changes):
    forge = Forge(home, trials=trials, model=p.Model("compat", model, "{}"), **changes)
    for number in range(1, trials + 1):
        forge.episode(number, model=model, b=number <= passes)
    return forge.finish().history.run


def objectives(folder, *tables, head=""):
    text = head + "".join(f"[[objectives]]\n{table}\n" for table in tables)
    (path := folder / "slo.toml").write_text(text)
    return path


COMPLETION = 'indicator = "completion"\ntarget = 0.85'
