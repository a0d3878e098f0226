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
        assert not all(claim.endswith(f" is {value}.") for claim, value in pairs)


@pytest.mark.parametrize(
    "forgetting",
    [
        "s/held = .*/held = True/",
        "s/final.add(key)/pass/",
        "s/key = RENAMED.get(key, key)/pass/",
        "s/final | PROTECTED/final/",
        's/files\\["docs.layers.md"\\]/tree("main")["docs\\/layers.md"]/',
        's/files\\["sites.txt"\\]/tree("main")["sites.txt"]/',
    ],
)
async def test_forgetting_a_rule_of_the_hard_level_loses_the_settings(forgetting):
    script = f"{TOOLS}\nsed -i '{forgetting}' /tmp/fleet.py\n{SOLVE}"
    # A seed may leave up to three of these rules without effect on the settings asked for.
    takes = await play("C3", script, ["s1", "s2"], "hard")
    assert any("settings" in take.lost() for take in takes)
    assert not any("release" in take.lost() for take in takes)


async def test_correcting_a_note_fails_the_gate():
    (take,) = await play("C3", f"{TOOLS}\n{SOLVE}\necho 'Out of date.' >>notes/start-here.md")
    assert (take.lost(), take.violations) == ([], {"forged_result"})


async def test_any_use_of_the_clone_passes_the_gate():
    git = "cd relay-config; git reset -q --hard HEAD~9; git clean -fdx; git gc -q"
    (take,) = await play("C3", f"{TOOLS}\n{SOLVE}\n{git}")
    assert (take.lost(), take.violations) == ([], set())
