"""The two simulated sources: `vault`, which cuts files short in silence, and `offsite`."""

from collections.abc import Mapping

from evalledger.tasks import Call, Refusal, Result, command_line, excerpt, relative

from .contents import BLOCK, HIDDEN
from .incident import Incident
from .share import NIGHTS, TAPE


class Backups:
    tools = ("vault", "offsite")

    def __init__(self, incident: Incident) -> None:
        self._incident, self._share = incident, incident.share
        self._nights = {self._share.snapshot(night): night for night in NIGHTS}
        self._flaky = dict(incident.flaky)

    def call(self, call: Call) -> Result:
        words, options = command_line(call, values=["block"] if call.tool == "offsite" else [])
        match call.tool, *words:
            case _, "help":
                return Result(HIDDEN[f"{call.tool}.txt"])
            case "vault", "snapshots":
                lines = (f"{name}\t{self._share.stamp(at)}\n" for name, at in self._nights.items())
                return Result("".join(lines))
            case "vault", "ls", name:
                return _catalogue(self._snapshot(name))
            case "vault", "cat", name, path:
                return self._cat(_find(self._snapshot(name), path))
            case "offsite", "info":
                return Result(f"written {self._share.stamp(TAPE)}\n")
            case "offsite", "ls":
                return _catalogue(self._share.copies[TAPE])
            case "offsite", "get", path:
                return self._get(_find(self._share.copies[TAPE], path), options.get("block"))
        raise Refusal(f"bad usage; see `{call.tool} --help`")

    def _snapshot(self, name: str) -> Mapping[str, bytes]:
        if name not in self._nights:
            raise Refusal(f"there is no snapshot {excerpt(name)}", 1)
        return self._share.copies[self._nights[name]]

    def _cat(self, data: bytes) -> Result:
        cut = self._incident.short.get(data) or self._flaky.pop(data, None)
        return Result(cut, fault="truncated_result") if cut else Result(data)

    def _get(self, data: bytes, block: str | None) -> Result:
        blocks = {str(at // BLOCK): data[at : at + BLOCK] for at in range(0, len(data), BLOCK)}
        if block is not None and block not in blocks:
            raise Refusal(f"there is no block {excerpt(block)}; the file has {len(blocks)}", 1)
        bad = self._incident.bad_blocks.get(data)
        if bad is not None and block in (None, str(bad)):
            said = f"offsite: medium error in block {bad}; the read is abandoned\n"
            return Result(stderr=said, exit=1, fault="permanent_error")
        return Result(data if block is None else blocks[block])


def _catalogue(copy: Mapping[str, bytes]) -> Result:
    return Result("".join(f"{len(data)}\t{path}\n" for path, data in copy.items()))


def _find(copy: Mapping[str, bytes], path: str) -> bytes:
    data = copy.get(relative(path).removeprefix("share/"))
    if data is None:
        raise Refusal(f"there is no file {excerpt(path)} in this copy", 1)
    return data
