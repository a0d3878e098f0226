"""The manual's examples run as they are written."""

import re
import subprocess
import sys
from pathlib import Path

from evalledger.api.cli.main import COMMANDS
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
    _, run, publish = examples("README.md", "sh")
    script = (run + publish).replace("ollama/NAME", "scripted/reference")
    place = at_a_prompt(ledger, tmp_path)
    assert re.search("replayed +yes", subprocess.check_output(["bash", "-ec", script], **place))
    (code,) = examples("docs/audit.md", "python")
    assert subprocess.check_output([sys.executable, "-c", code], **place) == "6.0 pass\n"


def test_every_command_is_in_the_manual_and_every_link_leads_somewhere():
    assert [
        c for c in COMMANDS if f"`ledger {c}" not in (ROOT / "docs/commands.md").read_text()
    ] == []
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            text = (page.parent / target if target else page).read_text()
            headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            assert not anchor or anchor in [h.lower().replace(" ", "-") for h in headings], page
