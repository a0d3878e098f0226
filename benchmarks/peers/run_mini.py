"""mini-swe-agent on one workload. Arguments: base URL, episodes, concurrency, prompt.

It goes through litellm, its documented way to a local server. Its OpenRouter client is several
times faster, but reaches another address only if a private attribute is overwritten.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.peers.offline import allow_only


def main(base_url: str, episodes: int, concurrency: int, prompt: str) -> None:
    # Both must come before the peer is imported.
    allow_only(base_url)
    os.environ.update(
        LITELLM_LOCAL_MODEL_COST_MAP="True",
        LITELLM_MODE="PRODUCTION",  # no search for a .env file
        MSWEA_SILENT_STARTUP="1",
        MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT="1",
    )

    import litellm
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.environments.local import LocalEnvironment
    from minisweagent.models.litellm_model import LitellmModel

    litellm.suppress_debug_info = True

    def episode(number: int) -> None:
        model = LitellmModel(
            model_name="openai/bench",
            model_kwargs={"api_base": base_url, "api_key": "none"},
            cost_tracking="ignore_errors",
            observation_template="{{ output.output }}",  # compiled again at every turn
        )
        agent = DefaultAgent(
            model,
            LocalEnvironment(),
            system_template="You can run shell commands.",
            instance_template="{{ task }}",
            cost_limit=0,
            max_consecutive_format_errors=1,  # so an answer with no call ends the episode
        )
        agent.run(prompt)
        # Once, as its batch runner does; `output_path` would rewrite the file at every turn.
        agent.save(Path("logs", f"{number}.traj.json"))

    with ThreadPoolExecutor(concurrency) as pool:
        list(pool.map(episode, range(episodes)))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
