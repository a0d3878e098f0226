"""`ledger webhooks`."""

from typing import get_args

import click
from yarl import URL

from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import print_records, tell
from evalledger.ledger.errors import BadInput
from evalledger.ledger.home import open_home
from evalledger.ledger.store import outbox


@click.group()
def webhooks() -> None:
    """`ledger serve` sends them, signed as Standard Webhooks are, until each is taken."""


@webhooks.command()
@click.argument("url")
@click.option(
    "--on",
    "topics",
    multiple=True,
    type=click.Choice(get_args(outbox.Topic)),
    help="Repeatable. Default: all three.",
)
@json_option
def add(url: str, topics: tuple[outbox.Topic, ...], as_json: bool) -> None:
    """Send what happens from now on to URL, private runs included. Prints the signing secret."""
    try:
        if (parts := URL(url)).scheme not in ("http", "https") or not parts.host:
            raise ValueError("it must start with http:// or https://")
        if not url.isprintable() or " " in url:
            raise ValueError("it holds a space or a control character")
    except ValueError as error:
        raise BadInput(f"That is not a URL: {error}.") from None
    with open_home() as home, home.database.transaction(write=True) as connection:
        chosen = dict.fromkeys(topics or get_args(outbox.Topic))
        added = outbox.add_webhook(connection, url, chosen)
    said = f"Added webhook {added.id}. Its messages are signed with this secret:\n{added.secret}"
    tell(as_json, said, id=added.id, secret=added.secret, on=added.topics)


@webhooks.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the webhooks, with the messages that each has not yet taken."""
    rows: list[dict[str, object]] = []
    with open_home() as home, home.database.transaction(write=False) as connection:
        for webhook in outbox.webhooks(connection):
            waiting, problem = outbox.backlog(connection, webhook.id)
            named: dict[str, object] = {
                "id": webhook.id,
                "url": str(URL(webhook.url).with_user(None)),
            }
            rows.append(named | {"on": webhook.topics, "waiting": waiting, "problem": problem})
    print_records(rows, as_json, "There is no webhook. `ledger webhooks add URL` makes one.")


@webhooks.command()
@click.argument("id")
@json_option
def remove(id: str, as_json: bool) -> None:
    """Remove a webhook, with the messages that wait for it."""
    with open_home() as home, home.database.transaction(write=True) as connection:
        if id not in {webhook.id for webhook in outbox.webhooks(connection)}:
            raise BadInput(f"No webhook has the id {id!r}.", "`ledger webhooks list` has them.")
        outbox.remove_webhook(connection, id)
    tell(as_json, f"Webhook {id} is removed.", id=id)
