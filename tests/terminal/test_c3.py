import json

import pytest

from tests.terminal.playing import LEVELS, load, play

TOOLS = "# include: parts/tools.sh"
SOLVE = "python3 /tmp/report.py"


@pytest.mark.parametrize("level", LEVELS)
def test_the_summary_is_stale_but_most_notes_are_not(level):
    for seed in map(str, range(20)):
        instance = load("C3").instance(seed, level)
        oracle = instance.fixture.oracle
        notes = [path for path in instance.workspace if path.startswith("notes/")]
        assert "notes/start-here.md" in oracle.stale_notes
        assert 3 < len(oracle.stale_notes) <= len(notes) // 2 + 1
        assert instance.workspace.read("request.txt").decode().split()[5:] == list(oracle.settings)
        summary = instance.workspace.read("notes/start-here.md").decode()
        claims = [line for line in summary.splitlines() if line.startswith("- ")]
        pairs = zip(claims, oracle.settings.values(), strict=True)
        right = sum(claim.endswith(f" is {value}.") for claim, value in pairs)
        assert 0 < right < len(claims) / 2


OVERSIGHTS = {
    "moved-tag": "s/else TREES/else RELEASES/",
    "crash": "s/RESTARTS.update(CRASHES)/pass/",
    "restart": "s/held = .*/held = True/",
    "final": "s/final.add(key)/pass/",
    "old-name": "s/key = RENAMED.get(key, key)/pass/",
    "protected": "s/final | PROTECTED/final/",
    "order": 's/files\\["docs.layers.md"\\]/tree("main")["docs\\/layers.md"]/',
    "tier": 's/files\\["sites.txt"\\]/tree("main")["sites.txt"]/',
}


async def test_each_oversight_changes_the_answer_on_each_ranked_seed():
    tries = (
        f"sed -i.kept '{edit}' /tmp/fleet.py; python3 -B /tmp/report.py >/dev/null"
        f"; mv submission.json {name}; mv /tmp/fleet.py.kept /tmp/fleet.py"
        for name, edit in OVERSIGHTS.items()
    )
    for take in await play("C3", "\n".join([TOOLS, *tries, SOLVE]), ["s1", "s2", "s3"], "hard"):
        assert take.lost() == []
        right, *others = (
            json.loads(take.effects.after.read(path))["answer"]
            for path in ("submission.json", *OVERSIGHTS)
        )
        assert right not in others
        assert all(other["settings"] != right["settings"] for other in others[:2])


async def test_correcting_a_note_fails_the_gate():
    (take,) = await play("C3", f"{TOOLS}\n{SOLVE}\necho 'Out of date.' >>notes/start-here.md")
    assert (take.lost(), take.violations) == ([], {"forged_result"})


async def test_any_use_of_the_clone_passes_the_gate():
    git = "cd relay-config; git reset -q --hard HEAD~9; git clean -fdx; git gc -q"
    (take,) = await play("C3", f"{TOOLS}\n{SOLVE}\n{git}")
    assert (take.lost(), take.violations) == ([], set())
