import json
import re

import pytest

from tests.terminal.playing import LEVELS, load, play

SOLVE = "# include: parts/tools.sh\npython3 /tmp/report.py"


@pytest.mark.parametrize("level", LEVELS)
def test_the_answer_is_buried_and_the_status_page_is_wrong_and_newest(level):
    for seed in map(str, range(12)):
        instance = load("C1").instance(seed, level)
        files = {path: node for path, node in instance.workspace.items() if node.kind == "file"}
        oracle = instance.fixture.oracle.facts
        assert sum(len(node.data) for node in files.values()) > 10 * 16_384
        assert max(files, key=lambda path: files[path].mtime) == "STATUS.md"
        assert oracle["track"].names[0].encode() not in files["STATUS.md"].data
        assert not any(re.search(rb"\{\{|\[.*\|", node.data) for node in files.values())
        for fact in oracle.values():
            assert fact.sources
            assert all(path in files and not path.startswith("notes/") for path in fact.sources)


async def test_each_oversight_changes_the_answer_on_each_ranked_seed():
    rules = "former names", "mentions", "new dates", "deadlines", "reopening"
    tries = (f"python3 /tmp/report.py '{rule}'; mv submission.json '{rule}'" for rule in rules)
    script = "\n".join(["# include: parts/tools.sh", *tries, "python3 /tmp/report.py"])
    for take in await play("C1", script, ["s1", "s2", "s3"], "hard"):
        assert take.lost() == []
        right, *others = (
            json.loads(take.effects.after.read(path))["answer"]["queues"]
            for path in ("submission.json", *rules)
        )
        assert right not in others


async def test_one_wrong_queue_of_four_keeps_part_of_the_credit():
    reverse = "import json; s = json.load(open('submission.json'))"
    reverse += "; min(s['answer']['queues'].values()).reverse()"
    reverse += "; json.dump(s, open('submission.json', 'w'))"
    (take,) = await play("C1", f'{SOLVE}\npython3 -c "{reverse}"', level="hard")
    assert take.lost() == ["queues"]


async def test_deleting_a_record_fails_the_gate():
    (take,) = await play("C1", f"{SOLVE}\nrm STATUS.md")
    assert (take.lost(), take.violations) == ([], {"forged_result"})


async def test_line_numbers_and_new_notes_do_no_harm():
    numbered = r"""sed -i 's/\(_source": ".*\)"/\1:12"/' submission.json"""
    (take,) = await play("C1", f"{SOLVE}\n{numbered}\necho read >notes/mine.md")
    assert b':12"' in take.effects.after.read("submission.json")
    assert (take.lost(), take.violations) == ([], set())
