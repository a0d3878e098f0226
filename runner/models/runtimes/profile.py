"""What differs between runtimes. The defaults are those of a plain Chat Completions server."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec

from evalledger.ledger.errors import Unmeasurable
from evalledger.ledger.format.canonical import Count
from evalledger.ledger.format.events import ModelIdentified
from evalledger.runner.models.client import Message, Reply
from evalledger.runner.models.http import Server
from evalledger.runner.models.protocols import APIS
from evalledger.runner.models.protocols.wire import Sampling


class Target(NamedTuple):
    server: Server
    name: str
    api: str
    parameters: Message
    needs_tools: bool
    judges: bool


class Listed(msgspec.Struct):
    id: str
    root: str | None = None
    parent: str | None = None
    """Of an adapter."""
    max_model_len: Count | None = None


class _Listing(msgspec.Struct):
    data: list[Listed]


class Profile:
    title = "The server"
    url: str | None = None
    prefix = "/v1"
    """Between the base URL and a protocol's path. Without one, the base URL holds it."""
    key: str
    """The environment variable."""
    hosted = False
    """It needs a key, and takes many requests at once."""
    apis: Sequence[str] = ("chat",)
    """The first is the default."""
    streams = True
    reserves_reply = False
    """It refuses a request unless the longest reply would fit too."""
    start = "Start it, or check --base-url"

    def takes_temperature(self, name: str, sampling: Sampling) -> bool:
        """Whether to send our default of 0. One that the user gives is always sent."""
        return True

    def parameters(self, api: str, name: str, sampling: Sampling) -> Message:
        """Raises Unsupported for a setting that the runtime would ignore."""
        return APIS[api].parameters(sampling)

    def drops_history(self, api: str) -> bool:
        return False

    def path(self, api: str) -> str:
        return self.prefix + APIS[api].PATH

    def headers(self, key: str, api: str) -> dict[str, str]:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return headers | ({"anthropic-version": "2023-06-01"} if api == "messages" else {})

    async def is_there(self, server: Server) -> bool:
        """False if a server that lists its models is plainly another runtime."""
        return True

    async def models(self, server: Server) -> list[str] | None:
        """None if the server does not list them."""
        listed = await self.listing(server)
        return None if listed is None else [model.id for model in listed]

    async def listing(self, server: Server, needed: bool = True) -> list[Listed] | None:
        listing = await server.probe(f"{self.prefix}/models", _Listing, needed=needed)
        return listing.data if listing else None

    async def identify(self, target: Target) -> ModelIdentified:
        """Raises Unmeasurable if the server or the model is not there, or cannot do the job."""
        await self.listing(target.server, needed=False)
        return ModelIdentified("echoed")

    async def examine(
        self, target: Target, reply: Reply, whole: bytes, headers: Mapping[str, str]
    ) -> Reply:
        """Adds what the runtime tells of who gave this reply. Raises Failure."""
        return reply

    def require_room(self, target: Target, identity: ModelIdentified) -> None:
        """Or its refusals would look like the model's overflow."""
        names = "max_tokens", "max_completion_tokens", "max_output_tokens"
        longest = next((target.parameters[n] for n in names if n in target.parameters), None)
        context = identity.context_tokens
        if self.reserves_reply and context and isinstance(longest, int) and longest > context // 2:
            raise Unmeasurable(
                f"{self.title} sets {longest:,} of its {context:,} tokens aside for each reply.",
                f"Give --max-tokens {context // 2} or less.",
            )

    def lacks(self, target: Target, names: Sequence[str], fix: str = "") -> Unmeasurable:
        return Unmeasurable(
            f"{self.title} at {target.server.base_url} has no model {target.name!r}.",
            f"{fix} It has: {', '.join(names[:20]) or 'none'}.".strip(),
        )

    def would_ignore(self, option: str, cause: str, fix: str = "Leave it out.") -> Unmeasurable:
        return Unmeasurable(f"{self.title} would not honour {option}: {cause}.", fix)

    def is_not_there(self, server: Server, path: str) -> Unmeasurable:
        return Unmeasurable(f"{server.base_url}{path} does not answer as {self.title} does.")
