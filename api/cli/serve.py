"""`ledger serve`."""

import ipaddress
import re
import shutil
import ssl
import sys
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from types import FrameType
from urllib.parse import urlsplit

import click
import uvicorn
from filelock import Timeout

from evalledger.api.cli.listening import listen
from evalledger.api.cli.options import json_option
from evalledger.api.cli.output import tell, warn
from evalledger.api.http.app import application
from evalledger.api.http.service import Service
from evalledger.api.objectives import read_objectives
from evalledger.ledger.errors import BadInput, MachineFault
from evalledger.ledger.home import Home, open_home
from evalledger.ledger.store import tokens

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_LOOPBACK = "127.0.0.1", "localhost", "::1"


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=7370, show_default=True, help="0 takes any."
)
@click.option("--url", metavar="URL", help="Where others reach it, as https://evals.example.org.")
@click.option("--slo", type=click.Path(path_type=Path), metavar="FILE", help="Objectives to watch.")
@click.option("--tls-cert", type=_FILE, metavar="FILE", help="Serve HTTPS with this certificate.")
@click.option("--tls-key", type=_FILE, metavar="FILE", help="Its key, if that is a separate file.")
@json_option
def serve(
    host: str,
    port: int,
    url: str | None,
    slo: Path | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    as_json: bool,
) -> None:
    """Runs are private until `ledger publish`. It serves until Ctrl-C."""
    if tls_key and not tls_cert:
        raise click.UsageError("--tls-key goes with --tls-cert.")
    if not url and not _is_loopback(host):
        raise BadInput(
            f"On {host} others can reach it, and it answers only to names that it knows.",
            "Give its address with --url, as in --url http://evals.internal:7370.",
        )
    names = [_host_in(url)] if url else []
    objectives = read_objectives(slo) if slo else []
    with listen(host, port) as listener, open_home() as home, _alone(home):
        here = f"[{host}]" if ":" in host else host
        names += *_LOOPBACK, *[host] * _is_loopback(host)
        local = f"http{'s' * bool(tls_cert)}://{here}:{listener.getsockname()[1]}"
        # Only for a person at a terminal: a service's output ends up in logs.
        owner = tokens.mint() if sys.stdout.isatty() and not as_json else None
        service = Service(home, (url or local).rstrip("/"), warn, objectives, owner)
        _prepare(home)
        server = _Server(service, names, tls_cert, tls_key)
        private = (
            f"To see private runs too, open {service.url}/sign-in#{owner}"
            if owner
            else "To see private runs too, sign in with a token from `ledger tokens create NAME`."
        )
        said = f"Serving {service.origin} at {service.url}\n{private}"
        tell(as_json, said, url=service.url, listening=local, origin=service.origin)
        # A request passes between threads several times, and by default waits 5 ms at each.
        sys.setswitchinterval(0.0005)
        with suppress(KeyboardInterrupt):
            server.run([listener])


class _Server(uvicorn.Server):
    def __init__(self, service: Service, hosts: list[str], cert: Path | None, key: Path | None):
        settings = uvicorn.Config(
            application(service, hosts),
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            limit_concurrency=1000,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
            ssl_certfile=cert,
            ssl_keyfile=key,
        )
        try:
            settings.load()
        except ssl.SSLError as error:
            cause = f"{cert} and {key}" if key else f"{cert} alone"
            fix = "It takes a PEM certificate, and its key there or in --tls-key."
            raise BadInput(f"TLS cannot be served with {cause}: {error}.", fix) from None
        super().__init__(settings)
        self._service = service

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """uvicorn's own would raise the signal again, before the ledger is closed."""
        self.force_exit, self.should_exit = self.should_exit, True
        self._service.stopping = True


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _host_in(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        bare = url.rstrip("/") == f"{parts.scheme}://{parts.netloc}" and parts.port != 0
        name = parts.hostname or ""
        plain = re.fullmatch(r"[a-z0-9_.:-]+", name) and "@" not in url
        if parts.scheme in ("http", "https") and bare and plain:
            return name
    raise BadInput("--url is a scheme and a host, with no path, as in https://evals.example.org.")


def _alone(home: Home) -> AbstractContextManager[object]:
    try:
        return home.lock("serve").acquire(blocking=False)
    except Timeout:
        raise BadInput(f"Another `ledger serve` is serving {home.path}.") from None


def _prepare(home: Home) -> None:
    """A passphrase is asked for now, while somebody is there to type it."""
    shutil.rmtree(home.served, ignore_errors=True)
    try:
        home.signer("issuer")
        home.current_writer()
    except MachineFault as error:
        warn(f"It can be read, but may take no events and give no bundles. {error}")
