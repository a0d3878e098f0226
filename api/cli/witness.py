"""`ledger witness`."""

import re
from pathlib import Path

import click
from aiohttp import web

from evalledger.api.cli.listening import listen
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import print_json
from evalledger.api.witness_server import application
from evalledger.ledger.errors import BadInput
from evalledger.ledger.home import home_path, passphrase
from evalledger.ledger.trust import read_trust
from evalledger.ledger.witness.cosigner import Cosigner


@click.command()
@click.option("--name", required=True, help="Its key's name, such as witness.example.org.")
@click.option(
    "--trust",
    "trust_files",
    multiple=True,
    required=True,
    type=click.Path(path_type=Path),
    help="The trust file of a log to witness. Repeatable.",
)
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=7380, show_default=True)
@json_option
def witness(name: str, trust_files: tuple[Path, ...], host: str, port: int, as_json: bool) -> None:
    """It speaks C2SP tlog-witness. Its key and records are in `witness` under LEDGER_HOME."""
    if not re.fullmatch(r"[!-*,-~]+", name):
        raise BadInput("A witness's name is ASCII, with no space or plus sign.")
    logs = [key for path in trust_files for key in read_trust(path).logs]
    cosigner = Cosigner(home_path().expanduser() / "witness", name, logs, passphrase)
    listener = listen(host, port)
    url = f"http://{host}:{listener.getsockname()[1]}"
    line = f"witness {name} {cosigner.key.vkey} {url}"
    if as_json:
        print_json({"name": name, "vkey": cosigner.key.vkey, "url": url, "trust_line": line})
    else:
        click.echo(f"Listening. For a trust file:\n{line}\nquorum {name}")
    web.run_app(application(cosigner), sock=listener, print=None, access_log=None)
