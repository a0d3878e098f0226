"""Installs Ollama and the test model under .tools/ollama. `make test` runs this."""

import asyncio
import shutil
import subprocess
import tempfile
from pathlib import Path

import rattler
from huggingface_hub import snapshot_download

from tests.real_model import ollama

OLLAMA = "ollama 0.24.* cpu*"
WEIGHTS = "HuggingFaceTB/SmolLM2-360M-Instruct"


async def install_ollama() -> None:
    """Uses the conda library, so that the machine needs no conda or mamba of its own."""
    records = await rattler.solve(
        ["conda-forge"], [OLLAMA], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, ollama.PREFIX, show_progress=False)


def create_model() -> None:
    with tempfile.TemporaryDirectory(dir=ollama.HOME) as folder:
        snapshot_download(WEIGHTS, local_dir=folder, allow_patterns=["*.json", "*.safetensors"])
        shutil.copy(Path(__file__).with_name("Modelfile"), folder)
        with ollama.serve() as server:
            created = subprocess.run(
                [ollama.BINARY, "create", ollama.MODEL, "--quantize", "q8_0"],
                cwd=folder,
                env=server.environment,
                capture_output=True,
                text=True,
            )
    if created.returncode:
        raise SystemExit(f"ollama create failed; see also {ollama.LOG}\n{created.stderr[-2000:]}")


if __name__ == "__main__":
    print(f"Installing {OLLAMA} from conda-forge (50 MB)", flush=True)
    asyncio.run(install_ollama())
    print(f"Downloading {WEIGHTS} (730 MB) and quantising it", flush=True)
    create_model()
