"""A producer's secret file: its keys, its token, and the keys of the log that it writes to."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from evalledger.ledger.crypto.keys import Signer
from evalledger.ledger.errors import BadInput
from evalledger.ledger.format.events import Role
from evalledger.ledger.store import tokens
from evalledger.ledger.trust import Trust, parse_trust
from evalledger.ledger.user_files import Table, read_toml, validated

ProducerRole = Literal["planner", "runner", "verifier", "judge"]
ROLES: tuple[ProducerRole, ...] = get_args(ProducerRole)
"""Receipts, decisions and notes stay the server's to sign."""


class Credentials(NamedTuple):
    name: str
    token: str
    trust: Trust
    seeds: Mapping[ProducerRole, bytes]

    def signers(self) -> dict[Role, Signer]:
        return {
            role: Signer(f"{self.trust.origin}/{role}@{self.name}", seed)
            for role, seed in self.seeds.items()
        }

    def text(self) -> str:
        fields = {"name": self.name, "token": self.token}
        fields |= {role: b64encode(seed).decode() for role, seed in self.seeds.items()}
        lines = (f"{name} = {json.dumps(value)}\n" for name, value in fields.items())
        trust = f"trust = '''\n{self.trust.key_lines()}'''\n"
        return "".join(["# An evalledger producer. Keep this file secret.\n", *lines, trust])


class _File(Table):
    name: str
    token: str
    trust: str
    planner: str
    runner: str
    verifier: str
    judge: str


def read_credentials(path: Path) -> Credentials:
    file = validated(_File, read_toml(path), path)
    try:
        seeds = {role: b64decode(getattr(file, role), validate=True) for role in ROLES}
        if any(len(seed) != 32 for seed in seeds.values()):
            raise ValueError("a key is not 32 bytes")
        if not tokens.is_well_formed(file.token):
            raise ValueError("its token is malformed")
        return Credentials(file.name, file.token, parse_trust(file.trust), seeds)
    except ValueError as error:
        fix = "`ledger producers add` makes one, on the server."
        raise BadInput(f"{path} is not a producer's file: {error}.", fix) from None
