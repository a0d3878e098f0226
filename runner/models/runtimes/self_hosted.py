"""Servers for one's own GPUs that speak OpenAI's protocols."""

from collections.abc import Mapping

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.events import MAX_NAME, ModelIdentified, Name
from evalledger.runner.models.client import Message, Reply
from evalledger.runner.models.protocols import wire
from evalledger.runner.models.runtimes.profile import Profile, Target

_MLX_MAX_TOKENS = 32_000


def public_name(source: str | None) -> str | None:
    """A hub's name as it is; of a local path, which is private, only the end."""
    local = source and source.startswith(("/", ".", "~"))
    return source and (source.rstrip("/").rpartition("/")[2] if local else source)[-MAX_NAME:]


class _Fingerprinted(msgspec.Struct):
    system_fingerprint: str | None = None


class _Fingerprinting(Profile):
    async def examine(
        self, target: Target, reply: Reply, whole: bytes, headers: Mapping[str, str]
    ) -> Reply:
        return reply._replace(served_by=wire.decode(whole, _Fingerprinted).system_fingerprint)


class _Version(msgspec.Struct):
    version: Name


class VLLM(_Fingerprinting):
    title, url, key = "vLLM", "http://127.0.0.1:8000", "VLLM_API_KEY"
    reserves_reply = True
    apis = "chat", "responses", "messages"

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        if (api, sampling.effort) == ("messages", "none"):
            wire.refuse(sampling, "effort")  # There it may pick a low one in its place.
        return super().parameters(api, name, sampling)

    async def identify(self, target: Target) -> ModelIdentified:
        """Of several names for one model, replies carry the first."""
        listed = await self.listing(target.server)
        if listed is None:
            raise self.is_not_there(target.server, "/v1/models")
        model = next((model for model in listed if model.id == target.name), None)
        if model is None:
            raise self.lacks(target, [model.id for model in listed])
        version = await target.server.probe("/version", _Version)
        return ModelIdentified(
            "reported",
            answers_as=None if model.parent or model is listed[0] else listed[0].id[:MAX_NAME],
            source=public_name(model.root),
            runtime_version=version.version if version else None,
            context_tokens=model.max_model_len or listed[0].max_model_len,
        )


class _SGLangModel(msgspec.Struct):
    """What is loaded now. Weights can be replaced while the server runs."""

    model_path: str
    served_model_name: str | None = None
    weight_version: str | None = None

    def source(self) -> str | None:
        if self.weight_version in (None, "default"):
            return public_name(self.model_path)
        return f"{public_name(self.model_path)}@{self.weight_version}"[-MAX_NAME:]


class _SGLangServer(msgspec.Struct):
    """How the server was started."""

    version: Name | None = None
    quantization: Name | None = None
    served_model_name: str | None = None
    tool_call_parser: str | None = "unknown"
    allow_auto_truncate: bool = False
    enable_deterministic_inference: bool = False
    speculative_algorithm: str | None = None

    def heeds_a_seed(self) -> bool:
        by_itself = not (self.version or "0.").startswith("0.") and not self.speculative_algorithm
        return self.enable_deterministic_inference or by_itself


class SGLang(Profile):
    title, url, key = "SGLang", "http://127.0.0.1:30000", "SGLANG_API_KEY"
    reserves_reply = True
    apis = "chat", "responses", "messages"

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        if (api, sampling.effort) == ("messages", "xhigh"):
            wire.refuse(sampling, "effort")  # There it makes that `max`.
        return super().parameters(api, name, sampling)

    async def identify(self, target: Target) -> ModelIdentified:
        """It answers to any name, and echoes it."""
        model = await target.server.probe("/model_info", _SGLangModel)
        if model is None:
            raise self.is_not_there(target.server, "/model_info")
        info = await target.server.probe("/server_info", _SGLangServer) or _SGLangServer()
        served = model.served_model_name or info.served_model_name or model.model_path
        if target.name not in (served, model.model_path):
            raise self.lacks(target, [served])
        self._require_fit(target, info)
        # /server_info has a context length only if one was given at the start.
        listed = await self.listing(target.server)
        return ModelIdentified(
            "reported",
            source=model.source(),
            quantisation=info.quantization,
            runtime_version=info.version,
            context_tokens=listed[0].max_model_len if listed else None,
        )

    def _require_fit(self, target: Target, info: _SGLangServer) -> None:
        if target.needs_tools and not info.tool_call_parser:
            raise Unmeasurable(
                "SGLang has no tool call parser, so every call would arrive as text.",
                "Start it with --tool-call-parser.",
            )
        if info.allow_auto_truncate:
            raise Unmeasurable(
                "SGLang would silently cut a request that does not fit.",
                "Start it without --allow-auto-truncate.",
            )
        if "seed" in target.parameters and not info.heeds_a_seed():
            raise self.would_ignore(
                "--sampling-seed",
                "it is not in its deterministic mode",
                "Start it with --enable-deterministic-inference, or leave the seed out.",
            )


class MLX(_Fingerprinting):
    """The name in a request selects the model, and is echoed."""

    title, url, key = "MLX", "http://127.0.0.1:8080", "MLX_API_KEY"

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        """Its own limit of 512 tokens would cut replies off, and the model be blamed."""
        wire.refuse(sampling, "effort")
        limit = sampling.max_tokens or _MLX_MAX_TOKENS
        return super().parameters(api, name, sampling._replace(max_tokens=limit))
