"""The Python API for evidence.

    from evalledger.api.bundles import verify

    verification = verify("run.zip", trust="publisher.trust")
    if verification.report.verdict == "holds" and verification.card:
        print(verification.card.score.machine)

Bad input raises `BadInput`. A file that does not hold is a result, not an exception.
"""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from evalledger.ledger.audit.report import Finding, Report
from evalledger.ledger.bundle.verify import Verification, verify_file
from evalledger.ledger.errors import BadInput, LedgerError
from evalledger.ledger.format.events import Withholdable
from evalledger.ledger.trust import read_trust

if TYPE_CHECKING:
    from evalledger.ledger.bundle.export import Exported

__all__ = ["BadInput", "Finding", "LedgerError", "Report", "Verification", "export", "verify"]

AnyPath = str | PathLike[str]


def verify(
    file: AnyPath,
    trust: AnyPath | None = None,
    *,
    replay: bool = False,
    suite: AnyPath | None = None,
    every_signature: bool = False,
    remember: bool = True,
) -> Verification:
    """Audits a bundle or a receipt. `suite` is your copy of the tasks, if they are not built in."""
    replayer = None
    if replay:
        from evalledger.api.replaying import replaying

        replayer = replaying(None if suite is None else str(suite))
    return verify_file(
        Path(file),
        None if trust is None else read_trust(Path(trust)),
        every_signature=every_signature,
        replay=replayer,
        remember=remember,
    )


def export(
    run: str,
    file: AnyPath,
    *,
    without: Collection[Withholdable] = (),
    with_hidden: bool = False,
    since: Collection[int] = (),
) -> "Exported":
    """Writes the bundle of a run in the ledger that LEDGER_HOME names."""
    from evalledger.ledger.bundle.export import replacing, write_bundle
    from evalledger.ledger.home import open_home
    from evalledger.tasks.suite import BUILT_IN

    with open_home() as home, replacing(Path(file)) as opened:
        return write_bundle(
            home,
            run,
            opened,
            without=without,
            public_suites=BUILT_IN,
            with_hidden=with_hidden,
            since=since,
        )
