"""`diff`, `history`, `matrix`, `load`, `power`, and their reports."""

import csv
import json
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from evalledger.api.matrix import sizes
from evalledger.api.matrix.file import read_matrix
from evalledger.ledger.errors import BadInput
from tests.reliability.payer import calls, options, payer, scenario
from tests.reliability.test_gate import forged
from tests.support.command import on_host
from tests.support.model_server import Response

LOST = [{"call": "pay", "kind": "timeout_after_commit"}]


def test_a_diff_names_the_change_the_task_the_class_and_the_step(ledger, server, tmp_path):
    scenario(tmp_path / "suite", "lossy", faults=LOST)
    scenario(tmp_path / "suite", "calm", faults=None)
    before, after = (
        ledger.json("run", tmp_path / "suite", *options(server, model), "-k", 8, *more)["run_id"]
        for model, more in (("careful", ()), ("careless", ("--temperature", 0.5)))
    )
    diff = ledger.json("diff", before, after)
    assert [change["what"] for change in diff["set_up"]] == ["model", "parameters.temperature"]
    assert (diff["verdict"], diff["change"], diff["p"]) == ("worse", -0.5, 2 / 2**8)
    (task,) = diff["regressed"]
    assert (task["task"], task["beyond_noise"]) == ("lossy", True)
    assert task["classes"] == {"before": {}, "after": {"duplicate_execution": 8}}
    example = task["example"]
    assert example["step"] == 3
    assert [example[side]["call"].split()[0] for side in ("before", "after")] == [
        "get_invoice",
        "pay",
    ]
    assert ledger.json("diff", after, before)["improved"][0]["task"] == "lossy"
    assert "It is worse" in ledger("diff", before, after).stdout


@pytest.mark.parametrize(
    ("before", "after", "exits", "verdict"),
    [
        ("PPPPPP", "PPPPPF", 0, "tie"),
        ("P" * 9, "F" * 9, 0, "tie"),
        ("P" * 10, "P" + "?" * 9, 3, "inconclusive"),
    ],
    ids=["one trial apart", "one terminal task, however often repeated", "outages"],
)
def test_what_is_no_evidence_of_a_change(ledger, home, before, after, exits, verdict):
    diff = ledger.json("diff", forged(home, before), forged(home, after), exits=exits)
    assert diff["verdict"] == verdict
    assert diff["interval"][0] <= 0 <= diff["interval"][1]


def test_a_diffs_report_keeps_a_users_solution_hidden(ledger, tmp_path):
    path = scenario(tmp_path)
    runs = [
        ledger.json("run", path, "--model", f"scripted/{n}")["run_id"]
        for n in ("reference", "noop")
    ]
    assert "get_invoice" in ledger("diff", *runs, "--markdown", tmp_path / "d.md").stdout
    assert "INV-" not in (tmp_path / "d.md").read_text()


def test_history_follows_a_name_whatever_stands_behind_it(ledger, server, tmp_path):
    path = scenario(tmp_path, faults=LOST)
    ledger("run", path, *options(server, "other"), "-k", 1)
    ledger("run", path, *options(server), "-k", 6)
    server.answer = lambda r: Response(payer(r | {"model": "careless"}).body | {"model": "careful"})
    ledger(
        "run",
        path,
        "--model",
        "compat/careful",
        "--base-url",
        f"{server.url}/v1",
        "-k",
        6,
        "--concurrency",
        2,
    )
    (own,) = ledger.json("history", "latest")["configurations"]
    first, second = own["runs"]
    assert (first["since"], second["since"]["verdict"]) == (None, "worse")
    assert "concurrency 1 to 2" in ledger("history", "--model", "compat/careful").stdout


MATRIX = """
suite = "pay.json"  # données
models = ["m-8b", "m-1b-careless", "m-3b"]
quantisations = ["q8_0", "Q4_K_M"]
efforts = ["high", "low"]

[policy]
min_pass_hat_k = 1

[[runtimes]]
model = "compat/{model}-{quantisation}"
base_url = "URL/v1"
"""


def test_a_matrix_names_the_smallest_that_meets_its_policy(ledger, server, tmp_path):
    scenario(tmp_path, faults=LOST)
    server.answer = payer
    text = "\ufeff" + MATRIX.replace("URL", server.url).replace("\n", "\r\n")
    (path := tmp_path / "matrix.toml").write_bytes(text.encode())
    assert (len(ledger.json("matrix", path, "--list")["configurations"]), server.received) == (
        12,
        [],
    )
    matrix = ledger.json("matrix", path, "--csv", tmp_path / "m.csv", "--html", tmp_path / "m.html")
    assert matrix["smallest"] == "m-3b Q4_K_M on compat effort low"
    assert [row["decision"] for row in matrix["configurations"]] == ["fail"] * 4 + ["pass"] * 8
    assert len({(r["model"], r["reasoning_effort"]) for r in server.requests}) == 12
    rows = list(csv.DictReader((tmp_path / "m.csv").read_text().splitlines()))
    assert [row["pass_hat_k"] for row in rows if row["smallest"] == "true"] == ["1.0"]
    assert (tmp_path / "m.html").read_text().count('class="square') == 12

    server.received.clear()
    assert ledger.json("matrix", path, "--reuse")["smallest"] == matrix["smallest"]
    assert server.received == []
    path.write_bytes(text.replace('"m-8b", "m-1b-careless", "m-3b"', '"m-1b-careless"').encode())
    assert ledger.json("matrix", path, "--reuse", exits=1)["smallest"] is None
    path.write_bytes(path.read_bytes().replace(b"/v1", b"/elsewhere"))
    assert server.url not in ledger("matrix", path, "--reuse", exits=2).stdout


SERVE = """
import sys
sys.path.insert(0, sys.argv[1])
from tests.reliability.payer import payer
from tests.support import model_server
if sys.argv[3] == "q4":
    sys.exit("no such weights")
server = model_server.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), model_server._Handler)
server.answer, server.pages, server.received, server.headers_seen = payer, {}, [], []
server.serve_forever()
"""


def test_a_matrix_starts_and_stops_servers_and_outlives_one_that_fails(ledger, tmp_path):
    scenario(tmp_path)
    (script := tmp_path / "serve.py").write_text(SERVE)
    (path := tmp_path / "matrix.toml").write_text(f"""
        suite = "pay.json"
        quantisations = ["q4", "q8"]
        policy = {{ min_completion_rate = 1 }}
        [[runtimes]]
        model = "compat/m"
        start = "{sys.executable} {script} {Path(__file__).parents[2]} {{port}} {{quantisation}}"
    """)
    done = ledger("matrix", path, "--json")
    matrix = json.loads(done.stdout)
    assert (matrix["smallest"], matrix["undecided"]) == ("m q8 on compat", ["m q4 on compat"])
    assert matrix["configurations"][0]["problem"] == "The server stopped before it answered."
    assert "no such weights" in done.stderr
    assert on_host(str(script)) == []


@pytest.mark.parametrize(
    ("was", "now", "said"),
    [
        ("quantisations", "quantizations", "did you mean `quantisations`?"),
        ("base_url", "url", "`runtimes[1].url` is not a field"),
        ("min_pass_hat_k", "min_pass", "`policy.min_pass` is not a field"),
        ("-{quantisation}", "", "every quantisation would reach the same weights"),
        ("URL", "http://{modle}", "{modle} stands for nothing (did you mean `model`?)"),
        ('["high", "low"]', '["low", "low"]', "stands twice"),
        ('["high", "low"]', str([f"e{n}" for n in range(200)]), "at most 1,000 configurations"),
    ],
)
def test_a_wrong_matrix_is_refused(tmp_path, was, now, said):
    (path := tmp_path / "matrix.toml").write_text(MATRIX.replace(was, now))
    with pytest.raises(BadInput, match=r"matrix\.toml") as refusal:
        read_matrix(path)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("names", "order"),
    [
        ([("llama3.1:8b", "q4_K_M"), ("llama3.2:3b", "q8_0"), ("llama3.2:3b", None)], [1, 0, 2]),
        ([("Mixtral-8x7B", "AWQ"), ("Qwen3-30B-A3B", "fp8"), ("SmolLM2-360M", "bf16")], [2, 0, 1]),
        ([("Qwen3-4B", None), ("Qwen3-8B-AWQ", None), ("Qwen3-4B-IQ2_M", None)], [2, 1, 0]),
        ([("qwen2_5-3b", None), ("qwen2_5-0_5b", None)], [1, 0]),
        ([("mini", "8bit"), ("mini", "4bit"), ("large-2b", "Q2_K")], [1, 0, 2]),
    ],
)
def test_size_goes_by_the_names_or_else_by_the_files_order(names, order):
    assert sizes.smallest_first([sizes.Named(*name, None) for name in names])[0] == order


def test_a_load_test_finds_what_shows_only_under_load(ledger, server, tmp_path):
    given, busy = options(server, "careless"), set()

    def wavering(request):
        busy.add(threading.get_ident())
        time.sleep(0.02)
        crowded = len(busy) > 1
        busy.discard(threading.get_ident())
        return calls("finish", "careless", status="failure") if crowded else payer(request)

    server.answer = wavering
    path = scenario(tmp_path, faults=None)
    test = ledger.json(
        "load", path, *given, "-k", 12, "--concurrency", 6, "--csv", tmp_path / "l.csv"
    )
    alone, crowded = test["levels"]
    assert [level["most_in_flight"] for level in test["levels"]] == [1, 6]
    assert (alone["run"]["pass_hat_k"]["12"], crowded["run"]["pass_hat_k"]["12"]) == (1, 0)
    assert (alone["drift"]["found"], alone["drift"]["of"], crowded["drift"]["beyond_noise"]) == (
        0,
        36,
        True,
    )
    assert (alone["duplicates"]["found"], alone["duplicates"]["of"]) == (12, 12)
    assert alone["run"]["usage"]["ms"]["p50"] >= 20
    assert len((tmp_path / "l.csv").read_text().splitlines()) == 3
    ledger("audit", "--all", "--replay")
    (tmp_path / "empty.toml").touch()
    assert (
        "dropped" in ledger("gate", "latest", "--policy", tmp_path / "empty.toml", exits=3).stdout
    )


def test_a_careful_agent_duplicates_nothing_and_drift_needs_temperature_0(ledger, server, tmp_path):
    given = "load", scenario(tmp_path, faults=None), *options(server), "--concurrency"
    (level,) = ledger.json(*given, 1, "--temperature", 0.7)["levels"]
    assert (level["duplicates"]["found"], level["duplicates"]["of"], level["drift"]) == (0, 5, None)
    assert "cannot reach a concurrency of 6" in ledger.error(*given, "2,6")


def test_a_crowd_of_trials_all_get_through(ledger, tmp_path):
    given = "--model", "scripted/reference", "-k", 300, "--concurrency", 256
    assert ledger.json("run", scenario(tmp_path), *given)["reliability"]["passed"] == 300


def test_power(ledger):
    answer = ledger.json("power", 0.9, 0.7)
    assert round(answer["known_rate"]["power"], 2) == 0.16
    assert [answer[design]["trials_needed"] for design in ("known_rate", "two_runs")] == [25, 56]
    assert "the same" in ledger.error("power", 0.5, 0.5)


def test_a_models_text_stays_text_in_every_report(ledger, server, tmp_path):
    hostile = "=cmd|<img src=x>[a](b)\x1b\n# @all"
    path, given = scenario(tmp_path), options(server, "m")
    server.answer = lambda _: calls("void_invoice", id=hostile)
    ledger("run", path, *given, "-k", 2, f"--seed={hostile}")
    texts = {}
    for form in "html", "markdown", "csv", "junit", "json":
        ledger("export", "latest", "--format", form, "-o", tmp_path / form, "--with-hidden")
        texts[form] = (tmp_path / form).read_text()
        assert "\x1b" not in texts[form]
    assert "<img" not in texts["html"]
    assert "&lt;img" in texts["html"]
    assert "<polyline" in texts["html"]
    assert r"cmd\|\<img src=x\>\[a\](b)" in texts["markdown"]
    assert "\n# @all" not in texts["markdown"]
    row, _ = csv.DictReader(texts["csv"].splitlines(keepends=True))
    assert row["seed"].startswith("'=cmd")
    assert "<img" in ElementTree.fromstring(texts["junit"]).find(".//failure").text
    assert json.loads(texts["json"])["seeds"] == [hostile]

    ledger("export", "latest", "-o", tmp_path / "plain.html")
    assert "is forbidden" in texts["html"]
    assert "is forbidden" not in (tmp_path / "plain.html").read_text()
