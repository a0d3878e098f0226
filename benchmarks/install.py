"""Installs the pinned peers in a virtual environment of their own."""

import os
import shutil
import subprocess
import sys

from benchmarks.process import ROOT, TOOLS, BenchmarkError

REQUIREMENTS = ROOT / "benchmarks" / "peers" / "requirements.txt"
VENV = TOOLS / "peers"
PYTHON = VENV / "bin" / "python"


def pins() -> list[str]:
    return [line for line in REQUIREMENTS.read_text().splitlines() if "==" in line]


def install_peers() -> None:
    stamp = VENV / "installed"
    wanted = "\n".join([sys.version, *pins()])
    if stamp.exists() and stamp.read_text() == wanted:
        return
    uv = shutil.which("uv", path=os.pathsep.join([*os.get_exec_path(), str(TOOLS / "uv/bin")]))
    if uv is None:
        raise BenchmarkError("installing the peers needs uv: run `make setup`")
    print(f"Installing the peers in {VENV}", file=sys.stderr)
    for arguments in (
        ["venv", "--clear", "--python", sys.executable, str(VENV)],  # the same Python as ours
        ["pip", "install", "--compile-bytecode", "--python", str(PYTHON), *pins()],
    ):
        if subprocess.run([uv, "--quiet", *arguments]).returncode != 0:
            raise BenchmarkError("uv could not install the peers; its error is above")
    stamp.write_text(wanted)
