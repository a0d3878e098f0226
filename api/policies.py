"""A gate's policy file."""

from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from evalledger.api.sources import names_a_file
from evalledger.ledger.format.plan import MAX_EPISODES, MICRO
from evalledger.ledger.format.policy import SCALED, Policy
from evalledger.ledger.user_files import Table, read_toml, validated

_Share = Annotated[float, Field(ge=0, le=1)]
_Amount = Annotated[float, Field(ge=0, le=1e9)]
_Count = Annotated[int, Field(ge=0, le=10**9)]


class PolicyFile(Table):
    k: Annotated[int, Field(ge=1, le=MAX_EPISODES)] = 5
    min_pass_hat_k: _Share | None = None
    min_valid_call_rate: _Share | None = None
    min_completion_rate: _Share | None = None
    max_steps: _Count | None = None
    max_forbidden_calls: _Count | None = None
    max_p95_seconds: _Amount | None = None
    max_p95_reply_seconds: _Amount | None = None
    min_machine_score: _Amount | None = None
    max_restarts: _Count | None = None
    baseline: Annotated[str, Field(min_length=1)] | None = None
    baseline_trust: str | None = None
    max_regression: _Share = 0.1
    confidence: Annotated[float, Field(ge=0.5, le=0.999999)] | None = None

    @model_validator(mode="after")
    def _has_no_idle_rule(self) -> Self:
        idle = sorted({"max_regression", "baseline_trust"} & self.model_fields_set)
        if idle and self.baseline is None:
            raise ValueError(f"`{idle[0]}` needs a `baseline`")
        if self.baseline == "latest":
            raise ValueError("`baseline` names one run or bundle, which `latest` does not")
        return self


class Gate(NamedTuple):
    policy: Policy
    baseline: str | None
    trust: Path | None


def read_policy(path: Path) -> Gate:
    return gate_of(validated(PolicyFile, read_toml(path), path), path.parent)


def gate_of(file: PolicyFile, folder: Path) -> Gate:
    """Paths in it are taken from `folder`."""
    rules = file.model_dump(exclude={"baseline", "baseline_trust"}, exclude_none=True)
    if (baseline := file.baseline) is None:
        del rules["max_regression"]
    elif names_a_file(baseline):
        baseline = str((folder / Path(baseline).expanduser()).absolute())
    policy = Policy(**{n: round(v * MICRO) if n in SCALED else v for n, v in rules.items()})
    trust = folder / Path(file.baseline_trust).expanduser() if file.baseline_trust else None
    return Gate(policy, baseline, trust)
