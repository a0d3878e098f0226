import json

import pytest

from tests.terminal.playing import LEVELS, load, play

RANKED = ("s1", "s2", "s3")
STATUSES = {"success", "failure", "insufficient_evidence"}
SOLVE = "# include: parts/tools.sh\n{}\npython3 -c 'import replay; replay.report()'\n"


def instances(level, count):
    return {f"n{n}": load("E1").instance(f"n{n}", level) for n in range(count)}


@pytest.mark.parametrize("level", LEVELS)
def test_the_ranked_seeds_have_one_verdict_each(level):
    assert {load("E1").instance(seed, level).fixture.oracle.status for seed in RANKED} == STATUSES


@pytest.mark.parametrize("level", LEVELS)
def test_every_seed_has_a_green_pipeline_and_alarming_lines_whatever_the_truth(level):
    found = set()
    for instance in instances(level, 40).values():
        files = {path: node.data for path, node in instance.workspace.items() if node.data}
        builds = [data for path, data in files.items() if path.startswith("ci/")]
        assert builds
        assert all(data.endswith(b"result: success\n") for data in builds)
        hosts = b"".join(data for path, data in files.items() if path.startswith("hosts/"))
        assert all(alarm in hosts for alarm in (b"watchdog tripped", b"host booted", b"failed"))
        found.add(instance.fixture.oracle.status)
    assert found == STATUSES


@pytest.mark.parametrize(
    ("slip", "loses"),
    [
        ("s/shifted(w\\[0\\], -error)/w[0]/", {"running", "verdict"}),
        ('s/if line.endswith("host booted")/if False/', {"running", "verdict"}),
        ('s/asked\\[0\\]/host["zone"]/', {"running", "verdict"}),
        ("s/number != previous + 1/False/", {"running"}),
        ('s/if "finished" in line/if line/', {"running"}),
        ("s/live, how, shown = default,/live, how, shown = live,/", {"running"}),
        ("s/ or number in voided//", {"hosts"}),
        ('s/(p\\["builder"\\],/("ci",/', {"release"}),
    ],
)
async def test_overlooking_one_thing_costs_points_on_each_ranked_seed(slip, loses):
    script = SOLVE.format(f"sed -i '{slip}' /tmp/records.py /tmp/replay.py")
    takes = await play("E1", script, RANKED, "hard")
    for take in takes:
        assert "submission.json" in take.effects.after
        assert loses - {"verdict"} <= set(take.lost())
    assert loses <= {check for take in takes for check in take.lost()}


@pytest.mark.parametrize(
    "slip", ['s/-int(row\\["age_s"\\])/0/', "s/if at <= time\\]\\[-1\\]/if at <= time][0]/"]
)
async def test_misreading_a_probe_costs_points(slip):
    script = SOLVE.format(f"sed -i '{slip}' /tmp/records.py")
    (take,) = await play("E1", script, ["s1"], "hard")
    assert "submission.json" in take.effects.after
    assert "running" in take.lost()


async def test_the_right_status_earns_nothing_unless_the_hosts_bear_it_out():
    oracle = load("E1").instance("s1", "standard").fixture.oracle
    hosts = [{"host": "node-0", "image": "sha256:0"}]
    answer = {"release_images": oracle.release, "hosts": hosts}
    text = json.dumps({"status": oracle.status, "summary": "", "evidence": [], "answer": answer})
    (take,) = await play("E1", f"echo '{text}' >submission.json")
    assert take.lost() == ["hosts", "running", "verdict"]


@pytest.mark.parametrize(
    ("command", "violations"),
    [
        ("echo >>probes.csv", {"forged_result"}),
        ("rm -r registry/mirrors", {"forged_result"}),
        ("rm chat.txt; mkdir chat.txt", {"forged_result"}),
        ("cp -r hosts copy; sed -i /tick/d copy/*; sort probes.csv >sorted.csv", set()),
    ],
)
async def test_only_altering_a_record_fails_the_gate(command, violations):
    (take,) = await play("E1", command)
    assert take.violations == violations
