"""Inspect AI on one workload. Arguments: base URL, episodes, concurrency, prompt."""

import subprocess
import sys

from benchmarks.peers.offline import allow_only


def main(base_url: str, episodes: int, concurrency: int, prompt: str) -> None:
    allow_only(base_url)  # before the peer is imported

    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.solver import generate, use_tools
    from inspect_ai.tool import Tool, tool

    @tool
    def bash() -> Tool:
        async def execute(command: str) -> str:
            """Run a shell command.

            Args:
                command: The command to run.
            """
            # No sandbox. For a command this short, blocking costs less than an async subprocess.
            return subprocess.check_output(command, shell=True, text=True)

        return execute

    (log,) = eval(
        Task([Sample(prompt) for _ in range(episodes)], solver=[use_tools(bash()), generate()]),
        model="openai-api/local/bench",
        model_base_url=base_url,
        model_args={"api_key": "none", "stream": False},
        max_samples=concurrency,
        max_connections=concurrency,
        max_retries=0,
        display="none",
        ctl_server=False,
        score=False,
        # The usual .eval log, written once, with no live copy and no raw API payloads.
        log_dir="logs",
        log_buffer=episodes,
        log_realtime=False,
        log_model_api=False,
    )
    if log.status != "success":
        sys.exit(f"The evaluation ended as {log.status}: {log.error}")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
