"""`ledger audit`."""

from contextlib import closing
from pathlib import Path

import click

from evalledger.api import documents
from evalledger.api.cli.options import audit_options, json_option
from evalledger.api.cli.output import print_json, warn
from evalledger.api.cli.render_audit import print_audit
from evalledger.ledger import own_audit
from evalledger.ledger.audit.replay import Replay
from evalledger.ledger.errors import BadInput, Exit
from evalledger.ledger.home import open_home
from evalledger.ledger.trust import read_trust

_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("run", required=False)
@click.option("--all", "everything", is_flag=True, help="Audit the whole ledger.")
@click.option("--server", metavar="URL", help="Fetch the run from there, and check it here.")
@click.option("--trust", type=_FILE, metavar="FILE", help="With --server: the keys that you trust.")
@click.option("--token-file", type=_FILE, metavar="FILE", help="With --server, for a private run.")
@click.option(
    "--no-scan", is_flag=True, help="With --server: do not fetch the whole log's headers."
)
@audit_options
@json_option
def audit(
    run: str | None,
    everything: bool,
    server: str | None,
    trust: Path | None,
    token_file: Path | None,
    no_scan: bool,
    replay: bool,
    suite: str | None,
    every_signature: bool,
    as_json: bool,
) -> Exit:
    """Exits 1 if anything is contradicted, and 3 if a level cannot be reached."""
    if everything == (run is not None):
        raise click.UsageError("Give either a run (an id, a prefix or `latest`) or --all.")

    def replayer(*private: Path) -> Replay | None:
        if not (replay or suite):
            return None
        from evalledger.api.replaying import replaying

        return replaying(suite, private, own_ledger=not server)

    if server and run:
        from evalledger.ledger.remote import auditing, link

        keys = read_trust(trust) if trust else None
        with closing(link.Link(server, _token(token_file), warn)) as opened:
            verified = auditing.audit(opened, run, keys, every_signature, replayer(), not no_scan)
        report, document = verified.report, documents.verification_document(verified)
    elif server or trust or token_file or no_scan:
        raise click.UsageError("--trust, --token-file and --no-scan go with RUN --server URL.")
    else:
        with open_home() as home:
            report = own_audit.audit(home, run, every_signature, replayer(home.path))
        document = documents.audit_document(report)
    (print_json if as_json else print_audit)(document)
    return report.exit_code


def _token(path: Path | None) -> str | None:
    """Never from the environment, which would hand it to every server that is audited."""
    if path is None:
        return None
    from evalledger.ledger.store.tokens import is_well_formed
    from evalledger.ledger.user_files import read_text

    if not is_well_formed(token := read_text(path).strip()):
        raise BadInput(f"{path} does not hold a token alone.", "`ledger tokens create` makes one.")
    return token
