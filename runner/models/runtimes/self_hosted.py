"""Servers for one's own GPUs that speak OpenAI's protocols."""

from collections.abc import Mapping

import msgspec

from evalledger.ledger.format.canonical import Count
from evalledger.ledger.format.events import MAX_NAME, ModelIdentified, Name
from evalledger.runner.models.client import Message, Reply
from evalledger.runner.models.protocols import wire
from evalledger.runner.models.runtimes.profile import Profile, Target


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
    apis = "chat", "responses", "messages"

    async def identify(self, target: Target) -> ModelIdentified:
        listed = await self.listing(target.server)
        if listed is None:
            raise self.is_not_there(target.server, "/v1/models")
        model = next((model for model in listed if model.id == target.name), None)
        if model is None:
            raise self.lacks(target, [model.id for model in listed])
        version = await target.server.probe("/version", _Version)
        return ModelIdentified(
            "reported",
            source=public_name(model.root),
            runtime_version=version.version if version else None,
            context_tokens=model.max_model_len,
        )


class _SGLangModel(msgspec.Struct):
    model_path: str


class _SGLangServer(msgspec.Struct):
    version: Name | None = None
    quantization: Name | None = None
    context_length: Count | None = None
    served_model_name: str | None = None


class SGLang(Profile):
    title, url, key = "SGLang", "http://127.0.0.1:30000", "SGLANG_API_KEY"
    apis = "chat", "responses", "messages"

    async def identify(self, target: Target) -> ModelIdentified:
        """It answers to any name, and echoes it."""
        model = await target.server.probe("/model_info", _SGLangModel)
        if model is None:
            raise self.is_not_there(target.server, "/model_info")
        info = await target.server.probe("/server_info", _SGLangServer) or _SGLangServer()
        names = [info.served_model_name or model.model_path, model.model_path]
        if target.name not in names:
            raise self.lacks(target, names[:1])
        return ModelIdentified(
            "reported",
            source=public_name(model.model_path),
            quantisation=info.quantization,
            runtime_version=info.version,
            context_tokens=info.context_length,
        )


class MLX(_Fingerprinting):
    """The name in a request selects the model, and is echoed."""

    title, url, key = "MLX", "http://127.0.0.1:8080", "MLX_API_KEY"

    def parameters(self, api: str, name: str, sampling: wire.Sampling) -> Message:
        wire.refuse(sampling, "effort")
        return super().parameters(api, name, sampling)
