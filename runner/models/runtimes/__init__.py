"""Thin profiles over the protocols: where a runtime is, what it accepts, and who answers."""

from evalledger.runner.models.runtimes import gateways, hosted, llamacpp, ollama, self_hosted
from evalledger.runner.models.runtimes.profile import Profile

RUNTIMES: dict[str, Profile] = {
    "openai": hosted.OpenAI(),
    "anthropic": hosted.Anthropic(),
    "openrouter": gateways.OpenRouter(),
    "litellm": gateways.LiteLLM(),
    "ollama": ollama.Ollama(),
    "llamacpp": llamacpp.LlamaCpp(),
    "vllm": self_hosted.VLLM(),
    "sglang": self_hosted.SGLang(),
    "mlx": self_hosted.MLX(),
    "compat": gateways.Compatible(),
}
