"""The harness's side of the model server: starts it, and holds a contender to its tally."""

import http.client
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from benchmarks.process import ROOT, BenchmarkError
from benchmarks.workloads import Workload


@dataclass(frozen=True)
class Endpoint:
    port: int

    @property
    def base_url(self) -> str:
        return f"http://127.0.0.1:{self.port}/v1"

    @contextmanager
    def expecting(
        self, name: str, workload: Workload, tool: str, delay: float = 0
    ) -> Iterator[None]:
        """Fail unless exactly this workload is done inside the block."""
        script = {"turns": workload.turns, "tool": tool, "delay": delay}
        self._ask("POST", "/script", json.dumps(script))
        yield
        tally = self._ask("GET", "/tally")
        expected = {
            "requests": workload.calls + workload.episodes,
            "echoes": workload.calls,
            "finished": workload.episodes,
        }
        if tally != expected:
            raise BenchmarkError(
                f"{name} did not do {workload}: the server counted {tally}, not {expected}"
            )

    def _ask(self, method: str, path: str, body: str | None = None) -> Any:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as client:
            client.request(method, path, body)
            return json.load(client.getresponse())


@contextmanager
def serve() -> Iterator[Endpoint]:
    command = [sys.executable, "-m", "benchmarks.server"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            port = server.stdout.readline()
            if not port:
                raise BenchmarkError("the model server did not start; its error is above")
            yield Endpoint(int(port))
        finally:
            server.kill()
