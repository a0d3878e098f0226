"""The manual's examples run as they are written."""

import re
import subprocess
import sys
from pathlib import Path

from evalledger.api.cli.main import COMMANDS
from evalledger.ledger.user_files import read_yaml_or_json
from tests.reliability.payer import EXAMPLE, options, scenario
from tests.support.command import Ledger
from tests.support.task_files import write_task

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def at_a_prompt(ledger, folder):
    path = f"{Path(sys.executable).parent}:{ledger.env['PATH']}"
    return {"cwd": folder, "env": {**ledger.env, "PATH": path}, "text": True}


def test_the_task_examples_can_be_solved(ledger, tmp_path):
    solution = r"""
        echo hello >greeting.txt
        echo "awk '{s += \$1} END {print s}'" >add.sh
        printf '{"status": "success", "summary": "", "evidence": [], "answer": {"total": %s}}' \
            $(sh add.sh <numbers.txt) >submission.json
    """
    (manifest,), (code, bank) = (
        examples("docs/tasks.md", "toml"),
        examples("docs/tasks.md", "python"),
    )
    task = write_task(
        tmp_path / "t", {"task.py": code, "solutions/reference.sh": solution}, manifest
    )
    assert ledger.json("run", task, "--model", "scripted/reference")["score"]["machine"] == 4
    files = {"task.py": bank, "solutions/reference.sh": "bank pay"}
    task = write_task(tmp_path / "bank", files, 'id = "bank"\nprompt = "Pay once."')
    assert ledger.json("run", task, "--model", "scripted/reference")["score"]["machine"] == 1


def test_the_authors_first_steps_run(ledger, tmp_path):
    (script,) = examples("docs/tasks.md", "sh")
    said = subprocess.check_output(["bash", "-ec", script], **at_a_prompt(ledger, tmp_path))
    assert "Machine score 2 of 2" in said


def test_the_readmes_commands_and_the_python_example_run(ledger, tmp_path):
    _, run, gate, publish = examples("README.md", "sh")
    script = (gate + run + publish).replace("ollama/NAME", "scripted/reference")
    place = at_a_prompt(ledger, tmp_path)
    assert re.search("replayed +yes", subprocess.check_output(["bash", "-ec", script], **place))
    (code,) = examples("docs/audit.md", "python")
    assert subprocess.check_output([sys.executable, "-c", code], **place) == "6.0 pass\n"


def test_the_scenario_examples_run(ledger, tmp_path):
    (script,), (code,) = (
        examples("docs/scenarios.md", "sh"),
        examples("docs/scenarios.md", "python"),
    )
    subprocess.check_output(["bash", "-ec", script], **at_a_prompt(ledger, tmp_path))
    (tmp_path / "bank.py").write_text(code)
    behaviour = {"get_invoice": read_yaml_or_json(EXAMPLE)["behaviour"]["get_invoice"]}
    path = scenario(tmp_path, world="bank.py:Bank", behaviour=behaviour)
    assert ledger.json("tasks", "check", path)["status"] == "holds"


def test_the_ci_example_gates_a_run_against_a_committed_baseline(ledger, server, tmp_path):
    (policy,), (export,), (workflow,) = (
        examples("docs/gate.md", k) for k in ("toml", "sh", "yaml")
    )
    (tmp_path / "policy.toml").write_text(policy)
    (tmp_path / "workflow.yaml").write_text(workflow)
    suite = f"{scenario(tmp_path)} -k 40"
    ledger("run", *suite.split(), *options(server))
    subprocess.check_output(["bash", "-ec", export], **at_a_prompt(ledger, tmp_path))

    steps = read_yaml_or_json(tmp_path / "workflow.yaml")["jobs"]["gate"]["steps"]
    script = next(step["run"] for step in steps if "name" in step).replace("reliability", suite)
    for model, exits in ("careful", 0), ("careless", 1):
        place = at_a_prompt(Ledger(tmp_path / model, own_machine=True), tmp_path)
        place["env"] |= {
            "MODEL": f"compat/{model}",
            "MODEL_URL": f"{server.url}/v1",
            "GITHUB_STEP_SUMMARY": "summary",
        }
        assert subprocess.run(["bash", "-ec", script], **place).returncode == exits
        assert "max_regression" in (tmp_path / "summary").read_text()


def test_the_matrix_examples_are_read(ledger, tmp_path):
    (tmp_path / "matrix.toml").write_text(*examples("docs/comparing.md", "toml"))
    for path, count in (
        (tmp_path / "matrix.toml", 16),
        (ROOT / "benchmarks/small_model/matrix.toml", 4),
    ):
        assert len(ledger.json("matrix", path, "--list")["configurations"]) == count


def test_the_objectives_example_is_read(ledger, tmp_path):
    (tmp_path / "slo.toml").write_text(*examples("docs/objectives.md", "toml"))
    assert len(ledger.json("slo", tmp_path / "slo.toml", exits=3)["objectives"]) == 2


def test_every_command_is_in_the_manual_and_every_link_leads_somewhere():
    assert [
        c for c in COMMANDS if f"`ledger {c}" not in (ROOT / "docs/commands.md").read_text()
    ] == []
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / target if target else page).read_text(errors="replace")
            headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            assert not anchor or anchor in [h.lower().replace(" ", "-") for h in headings], page
