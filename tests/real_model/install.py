"""Installs Ollama, llama.cpp and the test model under .tools. `make test` runs this."""

import asyncio
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import rattler
from huggingface_hub import snapshot_download

from tests.real_model import llamacpp, ollama

RUNTIMES = {"ollama 0.24.* cpu*": ollama.PREFIX, "llama.cpp ==9222 cpu*": llamacpp.PREFIX}
WEIGHTS = "HuggingFaceTB/SmolLM2-360M-Instruct"
MODELFILE = Path(__file__).with_name("Modelfile")


async def install(package: str, prefix: Path) -> None:
    """Uses the conda library, so that the machine needs no conda or mamba of its own."""
    records = await rattler.solve(
        ["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, show_progress=False)


def create_model(server: ollama.Server) -> None:
    with tempfile.TemporaryDirectory(dir=ollama.HOME) as folder:
        snapshot_download(WEIGHTS, local_dir=folder, allow_patterns=["*.json", "*.safetensors"])
        shutil.copy(MODELFILE, folder)
        server.command("create", ollama.MODEL, "--quantize", "q8_0", cwd=Path(folder))


def share_with_llamacpp(server: ollama.Server) -> None:
    """Ollama keeps the weights as a GGUF file, which llama.cpp can load as it is."""
    modelfile = server.command("show", "--modelfile", ollama.MODEL)
    (weights,) = re.findall("^FROM (.+)", modelfile, re.MULTILINE)
    llamacpp.GGUF.unlink(missing_ok=True)
    llamacpp.GGUF.hardlink_to(weights)


def create_q4_model(server: ollama.Server) -> None:
    """From the Q8 file, which loses a little more but is far quicker than converting again."""
    with tempfile.TemporaryDirectory(dir=ollama.HOME) as name:
        folder = Path(name)
        quantize = [llamacpp.QUANTIZE, "--allow-requantize", llamacpp.GGUF, "q4.gguf", "q4_0", "2"]
        done = subprocess.run(quantize, cwd=folder, capture_output=True, errors="replace")
        if done.returncode:
            raise RuntimeError(f"llama-quantize failed:\n{done.stderr[-2000:]}")
        (folder / "Modelfile").write_text(MODELFILE.read_text().replace("FROM .", "FROM ./q4.gguf"))
        server.command("create", ollama.Q4_MODEL, cwd=folder)


if __name__ == "__main__":
    for package, prefix in RUNTIMES.items():
        print(f"Installing {package} from conda-forge", flush=True)
        asyncio.run(install(package, prefix))
    print(f"Downloading {WEIGHTS} (730 MB) and quantising it", flush=True)
    with ollama.serve() as server:
        create_model(server)
        share_with_llamacpp(server)
        create_q4_model(server)
