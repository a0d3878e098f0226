"""Tool calling for a model that has none: tools in its prompt, and calls read from its text."""

import re
from collections.abc import Sequence
from itertools import takewhile

import msgspec

from evalledger.ledger.format.events import ModelIdentified
from evalledger.ledger.format.plan import Episode
from evalledger.runner.models.client import Answer, Call, Client, Message, Patience
from evalledger.runner.models.protocols import wire

_HOW = """

## Tools

{tools}

To call a tool, reply with its name and arguments as JSON between these tags, and nothing else:

<tool_call>
{{"name": "TOOL", "arguments": {{"NAME": "VALUE"}}}}
</tool_call>

The result comes back between <tool_response> tags."""
# A template may write the opening tag itself.
_THOUGHT = re.compile(r"\A(.*?</think>|\s*<think>.*)", re.DOTALL)
# JSON strings are matched whole, so that a tag inside an argument ends nothing.
_CALL = re.compile(
    r'<tool_response>|<tool_call>((?:"(?:\\.|[^"\\\n])*+"?|[^"<]++|<(?!/?tool_call>))*+)'
)
_FENCE = re.compile(r"\A```(json)?|```\Z")


class _Written(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: msgspec.Raw = msgspec.Raw(b"{}")


_read_calls = msgspec.json.Decoder(_Written | list[_Written]).decode


class PromptedClient:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.address, self.drops_history = client.address, client.drops_history

    def opening(self, system: str, prompt: str, tools: list[Message]) -> Message:
        listed = "\n".join(msgspec.json.encode(tool["function"]).decode() for tool in tools)
        return self._client.opening(system + _HOW.format(tools=listed), prompt, [])

    def results(self, results: Sequence[tuple[Call, str]]) -> list[Message]:
        told = (f"<tool_response>\n\n{text}\n</tool_response>" for _, text in results)
        return [{"role": "user", "content": "\n".join(told)}]

    async def ask(
        self, request: bytes, episode: Episode | None, turn: int, patience: Patience
    ) -> Answer:
        answer = await self._client.ask(request, episode, turn, patience)
        reply = answer.reply
        if reply.calls:  # A server that parses the tags itself has taken them out of the text.
            written = (f'{{"name": "{c.name}", "arguments": {c.arguments}}}' for c in reply.calls)
            text = reply.text + "".join(f"<tool_call>\n{call}\n</tool_call>" for call in written)
            reply = reply._replace(replay=[{"role": "assistant", "content": text}])
        else:
            replay = [
                {name: part for name, part in message.items() if name != "tool_calls"}
                for message in reply.replay
            ]
            reply = reply._replace(calls=calls_in(reply.text, turn), replay=replay)
        return answer._replace(reply=reply)

    async def identify(self) -> ModelIdentified:
        return await self._client.identify()

    async def aclose(self) -> None:
        await self._client.aclose()


def calls_in(text: str, turn: int) -> list[Call]:
    """Not those in its thoughts, nor those that follow a result that it made up itself."""
    blocks = takewhile(lambda found: found[1] is not None, _CALL.finditer(_spoken(text)))
    written = [call for block in blocks for call in _read(block[1])]
    return [wire.call(None, c.name, c.arguments, turn, n) for n, c in enumerate(written, 1)]


def _spoken(text: str) -> str:
    """What follows its thoughts. A tag inside a sound call's arguments ends none."""

    def blanked(found: re.Match[str]) -> str:
        try:
            _read_calls(_FENCE.sub("", (found[1] or "").strip()))
        except (msgspec.DecodeError, RecursionError):
            return found[0]
        return "." * len(found[0])

    thought = _THOUGHT.match(_CALL.sub(blanked, text)) if "think>" in text else None
    return text[thought.end() :] if thought else text


def _read(block: str) -> list[_Written]:
    """One that is broken stays a call, with the whole block as its arguments."""
    try:
        found = _read_calls(_FENCE.sub("", block.strip()))
    except (msgspec.DecodeError, RecursionError):
        named = re.search(r'"name":\s*"([^"]*)"', block)
        return [
            _Written(
                named[1] if named else "", msgspec.Raw(msgspec.json.encode(f"<tool_call>{block}"))
            )
        ]
    return found if isinstance(found, list) else [found]
