"""A matrix file, and the configurations that it stands for."""

import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import ceil
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Discriminator, Field, Tag

from evalledger.api.policies import Gate, PolicyFile, gate_of, read_policy
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.plan import MAX_CONCURRENCY, ToolMode
from evalledger.ledger.user_files import ONE_OR_MORE, Table, nearest, read_toml, validated
from evalledger.runner.plan import default_trials
from evalledger.tasks.suite import BUILT_IN, LoadedSuite, load_suite

MAX_CONFIGURATIONS = 1000
_PLACEHOLDER = re.compile(r"(?<!\$)\{(\w+)\}")
_Word = Annotated[str, Field(min_length=1, max_length=200)]
_Words = Annotated[list[_Word], ONE_OR_MORE]
_Count = Annotated[int, Field(ge=1, le=10**9)]


class _Settings(Table):
    """At the top of the file they hold for every runtime that does not give its own."""

    models: _Words = Field([])
    quantisations: _Words = Field([])
    efforts: _Words = Field([])
    tools: Annotated[list[ToolMode], ONE_OR_MORE, Field(min_length=1)] = Field(["native"])
    temperature: Annotated[float, Field(ge=0, le=100)] | None = None
    max_tokens: _Count | None = None
    concurrency: Annotated[int, Field(ge=1, le=MAX_CONCURRENCY)] | None = None
    time_scale: Annotated[float, Field(gt=0, le=1000)] = 1


class Runtime(_Settings):
    model: _Word
    name: _Word | None = None
    base_url: str | None = None
    start: str | None = None
    start_seconds: Annotated[float, Field(gt=0, le=86_400)] = 600
    api: str | None = None
    stream: bool | None = None
    context: _Count | None = None
    provider: str | None = None
    params: dict[str, Any] = Field({})

    @property
    def reach(self) -> str:
        """All that says which server answers, before it is filled in."""
        return f"{self.model} {self.base_url} {self.start}"


class _File(_Settings):
    suite: str = "reliability"
    tasks: _Words = Field([])
    seeds: Annotated[_Words, Field(min_length=1)] = Field(["s1"])
    level: Literal["standard", "hard"] = "standard"
    k: _Count | None = None
    policy: (
        Annotated[
            Annotated[str, Tag("<file>")] | Annotated[PolicyFile, Tag("<table>")],
            Discriminator(lambda given: "<file>" if isinstance(given, str) else "<table>"),
        ]
        | None
    ) = None
    runtimes: Annotated[list[Runtime], Field(min_length=1)]


class Cell(NamedTuple):
    runtime: Runtime
    model: str | None
    quantisation: str | None
    effort: str | None
    tools: ToolMode

    @property
    def runtime_name(self) -> str:
        return self.runtime.name or self.runtime.model.partition("/")[0]

    @property
    def model_name(self) -> str:
        return self.model or self.fill(self.runtime.model).partition("/")[2]

    @property
    def label(self) -> str:
        effort = self.effort and f"effort {self.effort}"
        prompted = "prompted" if self.tools == "prompted" else None
        parts = self.model_name, self.quantisation, f"on {self.runtime_name}", effort, prompted
        return " ".join(filter(None, parts))

    def fill(self, text: str, port: int = 1) -> str:
        known = {"model": self.model, "quantisation": self.quantisation, "effort": self.effort}
        given = {name: value for name, value in known.items() if value}
        given |= {"port": str(port)} if self.runtime.start else {}

        def value(found: re.Match[str]) -> str:
            if found[1] not in given:
                raise BadInput(f"{found[0]} stands for nothing ({nearest(found[1], given)}).")
            return given[found[1]]

        return _PLACEHOLDER.sub(value, text)

    def command(self, port: int = 1) -> list[str]:
        """A name stays one word, whatever it holds."""
        try:
            return [self.fill(word, port) for word in shlex.split(self.runtime.start or "")]
        except ValueError as error:
            raise BadInput(f"`start` is not a command: {error}.") from None


class Matrix(NamedTuple):
    path: Path
    suite: LoadedSuite
    seeds: tuple[str, ...]
    level: Literal["standard", "hard"]
    trials: int
    k: int
    """Of the pass^k that is shown."""
    gate: Gate | None
    cells: list[Cell]


def read_matrix(path: Path) -> Matrix:
    file, folder = validated(_File, read_toml(path), path), path.parent
    cells: list[Cell] = []
    for place, runtime in enumerate(file.runtimes, 1):
        try:
            for cell in _cells(file, runtime):
                cells.append(cell)
                if len(cells) > MAX_CONFIGURATIONS:
                    raise BadInput(f"a matrix holds at most {MAX_CONFIGURATIONS:,} configurations.")
        except BadInput as error:
            raise BadInput(f"{path}: in `runtimes[{place}]`, {error}") from None
    label, times = Counter(cell.label for cell in cells).most_common(1)[0]
    if times > 1:
        raise BadInput(f"{path}: `{label}` stands twice.", "Give each runtime its own `name`.")
    gate = gate_of(file.policy, folder) if isinstance(file.policy, PolicyFile) else None
    if isinstance(file.policy, str):
        gate = read_policy(folder / Path(file.policy).expanduser())
    suite = file.suite if file.suite in BUILT_IN else str(folder / Path(file.suite).expanduser())
    loaded = load_suite(suite, file.tasks)
    k = gate.policy.k if gate and gate.policy.min_pass_hat_k is not None else None
    trials = file.k or max(default_trials(loaded), ceil((k or 1) / len(file.seeds)))
    if k and k > trials * len(file.seeds):
        raise BadInput(f"{path}: the policy needs {k} trials of each task, and `k` gives fewer.")
    k = k or trials * len(file.seeds)
    return Matrix(path, loaded, tuple(file.seeds), file.level, trials, k, gate, cells)


def _cells(file: _File, given: Runtime) -> Iterator[Cell]:
    inherited = _Settings.model_fields.keys() - given.model_fields_set
    runtime = given.model_copy(update={name: getattr(file, name) for name in inherited})
    reaches = runtime.reach
    for axis, values in ("model", runtime.models), ("quantisation", runtime.quantisations):
        if len(values) > 1 and f"{{{axis}}}" not in reaches:
            raise BadInput(
                f"every {axis} would reach the same weights.",
                f"Put {{{axis}}} in `model`, `base_url` or `start`.",
            )
    if runtime.start and not runtime.base_url:
        runtime = runtime.model_copy(update={"base_url": "http://127.0.0.1:{port}/v1"})
        if "{port}" not in reaches:
            raise BadInput("`start` needs {port} in it, or a `base_url`.")
    axes = map(_or_none, (runtime.models, runtime.quantisations, runtime.efforts))
    for (model, quantisation, effort), tools in product(product(*axes), runtime.tools):
        cell = Cell(runtime, model, quantisation, effort, tools)
        cell.command()  # These two refuse a placeholder that stands for nothing.
        cell.fill(f"{runtime.model} {runtime.base_url}")
        yield cell


def _or_none(values: Sequence[str]) -> Sequence[str | None]:
    return values or [None]
