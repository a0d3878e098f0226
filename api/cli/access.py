"""`ledger tokens` and `ledger producers`."""

from pathlib import Path

import click

from evalledger.api.cli.keys import root_key_option
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import dim, print_json, print_records, tell
from evalledger.api.documents import timestamp
from evalledger.ledger.admin import producers as admin
from evalledger.ledger.errors import BadInput
from evalledger.ledger.home import open_home
from evalledger.ledger.store import tokens as store


@click.group()
def tokens() -> None:
    """`read` opens private runs and objectives, and `metrics` opens /metrics."""


@tokens.command()
@click.argument("name")
@click.option(
    "--scope",
    "scopes",
    multiple=True,
    type=click.Choice(["read", "metrics"]),
    default=["read"],
    show_default=True,
    help="Repeatable.",
)
@json_option
def create(name: str, scopes: tuple[store.Scope, ...], as_json: bool) -> None:
    """Print a new token. Only its hash is kept."""
    if not (name.strip() and name.isprintable() and len(name) <= 100):
        raise BadInput("A token's name is one line of 1 to 100 characters.")
    secret, scopes = store.mint(), tuple(dict.fromkeys(scopes))
    with open_home() as home, home.database.transaction(write=True) as connection:
        store.add(connection, secret, name, scopes)
    if as_json:
        print_json({"id": store.id_of(secret), "name": name, "scopes": scopes, "token": secret})
    else:
        click.echo(secret)
        said = f"It is not shown again. `ledger tokens revoke {store.id_of(secret)}` ends it."
        click.echo(dim(said), err=True)


@tokens.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """List the tokens, producers' among them."""
    with open_home() as home, home.database.transaction(write=False) as connection:
        listed = store.listed(connection)
    rows = [token._asdict() | {"created": timestamp(token.created)} for token in listed]
    print_records(rows, as_json, "There is no token. `ledger tokens create NAME` makes one.")


@tokens.command()
@click.argument("id")
@json_option
def revoke(id: str, as_json: bool) -> None:
    """End a token, from the next request on."""
    id = store.id_of(id) or id
    with open_home() as home, home.database.transaction(write=True) as connection:
        if id not in {token.id for token in store.listed(connection)}:
            raise BadInput(f"No token has the id {id!r}.", "`ledger tokens list` has them.")
        store.revoke(connection, id)
    tell(as_json, f"Token {id} is revoked.", id=id)


@click.group()
def producers() -> None:
    """A producer signs its own events, and may add to its own runs alone."""


@producers.command()
@click.argument("name")
@click.option("-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE")
@root_key_option
@json_option
def add(name: str, output: Path, root_key: Path | None, as_json: bool) -> None:
    """Grant new keys, and write them to a file with a token. The name is public."""
    with open_home() as home:
        admin.add(home, name, output, root_key)
    said = (
        f"Wrote {output}. It is secret, and the only copy: move it to that machine, then there\n"
        f"  ledger run SUITE --model M --server URL --producer {output.name}"
    )
    tell(as_json, said, name=name, file=str(output))


@producers.command("list")
@json_option
def list_producers(as_json: bool) -> None:
    """List the producers, with their keys' ids."""
    with open_home() as home:
        grants = home.grants()
    names = dict.fromkeys(filter(None, (grant.producer for grant in grants.by_key.values())))
    held = {name: [grant.verifier.id for grant in grants.held_by(name)] for name in names}
    rows = [{"name": name, "removed": not keys, "keys": keys} for name, keys in held.items()]
    print_records(rows, as_json, "There is no producer. `ledger producers add` makes one.")


@producers.command()
@click.argument("name")
@root_key_option
@json_option
def remove(name: str, root_key: Path | None, as_json: bool) -> None:
    """Revoke its keys and its token. Its runs so far stay good."""
    with open_home() as home:
        admin.remove(home, name, root_key)
    tell(as_json, f"Producer {name} can record nothing more.", name=name)
