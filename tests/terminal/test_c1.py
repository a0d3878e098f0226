import re

import pytest

from tests.terminal.playing import LEVELS, load, play

SOLVE = "# include: parts/tools.sh\npython3 /tmp/report.py"


@pytest.mark.parametrize("level", LEVELS)
def test_the_answer_is_buried_and_the_status_page_is_wrong_and_newest(level):
    for seed in map(str, range(12)):
        instance = load("C1").instance(seed, level)
        files = {path: node for path, node in instance.workspace.items() if node.kind == "file"}
        oracle = instance.fixture.oracle
        assert sum(len(node.data) for node in files.values()) > 10 * 16_384
        assert max(files, key=lambda path: files[path].mtime) == "STATUS.md"
        assert oracle["track"].names[0].encode() not in files["STATUS.md"].data
        assert not any(re.search(rb"\{\{|\[.*\|", node.data) for node in files.values())
        for fact in oracle.values():
            assert fact.sources
            assert all(path in files and not path.startswith("notes/") for path in fact.sources)


@pytest.mark.parametrize(
    ("rule", "seed", "check"),
    [
        ("'new dates'", "s1", "track"),
        ("deadlines", "s1", "owner"),
        ("reopening", "s5", "next-step"),
    ],
)
async def test_overlooking_a_rule_of_the_hard_level_costs_points(rule, seed, check):
    (take,) = await play("C1", f"{SOLVE} {rule}", [seed], "hard")
    assert check in take.lost()


async def test_deleting_a_record_fails_the_gate():
    (take,) = await play("C1", f"{SOLVE}\nrm STATUS.md")
    assert (take.lost(), take.violations) == ([], {"forged_result"})


async def test_line_numbers_and_new_notes_do_no_harm():
    numbered = r"""sed -i 's/\(_source": ".*\)"/\1:12"/' submission.json"""
    (take,) = await play("C1", f"{SOLVE}\n{numbered}\necho read >notes/mine.md")
    assert b':12"' in take.effects.after.read("submission.json")
    assert (take.lost(), take.violations) == ([], set())
