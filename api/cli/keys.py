"""`ledger keys`."""

import os
from pathlib import Path
from typing import get_args

import click

from evalledger.api.cli.options import json_option, reason_option
from evalledger.api.cli.output import print_json, print_table, tell
from evalledger.ledger.admin import keys as admin
from evalledger.ledger.home import open_home
from evalledger.ledger.keyring import Use

root_key_option = click.option(
    "--root-key", type=click.Path(path_type=Path), metavar="FILE", help="If it is kept offline."
)


@click.group()
def keys() -> None:
    """The root key grants each other key a role. The log's key signs checkpoints."""


@keys.command()
@json_option
def trust(as_json: bool) -> None:
    """Print the public trust file, to hand to those who verify."""
    with open_home() as home:
        parsed, text = home.keys.trust(), home.keys.trust_file.read_text("utf-8-sig")
    logs, roots = ([key.vkey for key in group] for group in (parsed.logs, parsed.roots))
    tell(as_json, text.rstrip(), origin=parsed.origin, logs=logs, roots=roots, text=text)


@keys.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the keys that were granted a role."""
    with open_home() as home:
        rows = [
            {
                "id": key,
                "role": grant.role,
                "granted_at": None if grant.role == "root" else grant.granted_at,
                "revoked_from": grant.revoked_from,
                "private_key_here": home.keys.path(grant.role, grant.verifier).exists(),
                "vkey": grant.verifier.vkey,
            }
            for key, grant in home.grants().by_key.items()
        ]
    if as_json:
        print_json(rows)
    else:
        shown = list(rows[0])[:-1]
        print_table(shown, (["-" if r[n] is None else str(r[n]) for n in shown] for r in rows))


@keys.command()
@click.argument(
    "uses", nargs=-1, required=True, type=click.Choice(get_args(Use)), metavar="ROLE..."
)
@root_key_option
@json_option
def rotate(uses: tuple[Use, ...], root_key: Path | None, as_json: bool) -> None:
    """Replace keys. What the old ones signed still verifies.

    ROLE is planner, runner, verifier, judge, issuer, operator, log or root.
    """
    with open_home() as home:
        made = admin.rotate(home, uses, root_key)
    lines = [f"The {use} key is now {key.id}." for use, key in made.items()]
    if {"log", "root"} & made.keys():
        lines.append("Auditors and witnesses need the new output of `ledger keys trust`.")
    tell(as_json, "\n".join(lines), keys={use: key.vkey for use, key in made.items()})


@keys.command()
@click.argument("key")
@click.option("--from", "index", required=True, type=click.IntRange(min=0), metavar="IDX")
@reason_option
@root_key_option
@json_option
def revoke(key: str, index: int, reason: str, root_key: Path | None, as_json: bool) -> None:
    """Void all that a key signed from a log index on. This cannot be undone."""
    with open_home() as home:
        admin.revoke(home, key, index, reason, root_key)
    tell(as_json, f"Key {key} is void from event {index} on.", key=key, from_index=index)


@keys.command()
@click.option("--remove", is_flag=True, help="Leave the keys with none.")
@json_option
def passphrase(remove: bool, as_json: bool) -> None:
    """Set the keys' passphrase, from LEDGER_NEW_PASSPHRASE or a prompt."""
    new = None
    if not remove:
        new = os.environ.get("LEDGER_NEW_PASSPHRASE") or click.prompt(
            "New passphrase", hide_input=True, confirmation_prompt=True, err=True
        )
    with open_home() as home:
        admin.protect(home, new)
    said = "The keys have no passphrase." if remove else "The keys have the new passphrase."
    tell(as_json, said, protected=not remove)


@keys.command()
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def offline(file: Path, as_json: bool) -> None:
    """Move the root key out of the ledger. Only `rotate` and `revoke` need it."""
    with open_home() as home:
        admin.take_root_offline(home, file)
    tell(as_json, f"The root key is now in {file}, and nowhere else.", file=str(file))
