"""The entry point: finds the command, and turns every failure into a message and an exit code."""

import gc
import importlib
import io
import os
import sys
import traceback
from typing import NoReturn

import click

from evalledger import __version__
from evalledger.api.cli.output import complain
from evalledger.ledger.errors import Exit, LedgerError

# Only the command that is asked for is imported: together they are slow to load.
COMMANDS = {
    "demo": ("demo", "Run scripted agents, audit them, and watch an edit being caught."),
    "doctor": ("doctor", "Check the sandbox, the tools and a model's endpoint."),
    "run": ("run", "Run a model on a suite, and record everything."),
    "resume": ("run", "Finish an interrupted run."),
    "runs": ("show", "List the runs in the ledger."),
    "show": ("show", "Show one run, down to its transcripts."),
    "leaderboard": ("leaderboard", "Rank comparable runs, with intervals and ties."),
    "gate": ("gate", "Hold a run to a policy: pass, fail or inconclusive."),
    "diff": ("diff", "Compare two runs: what changed, what regressed, and whether it is noise."),
    "history": ("diff", "Show each configuration's runs over time."),
    "matrix": ("matrix", "Run many configurations, and name the smallest that meets a policy."),
    "load": ("load", "Run the same trials at rising concurrency."),
    "power": ("power", "Say how many trials it takes to tell two pass rates apart."),
    "proxy": ("proxy", "Pass model traffic on to a server, and record every exchange."),
    "tasks": ("tasks", "List a suite's tasks, start one of your own, and check it."),
    "audit": ("audit", "Verify a run again from its raw events."),
    "export": ("export", "Write a run's evidence, or a report of it, to one file."),
    "verify": ("verify", "Audit a bundle or a receipt, offline and with no ledger."),
    "query": ("query", "Run SQL on the ledger, with DuckDB."),
    "rebuild": ("query", "Drop every projection, and derive it again."),
    "serve": ("serve", "Serve the ledger: a web site, a JSON API, the log's tiles, metrics."),
    "publish": ("admin", "Let anyone read a run on the served site."),
    "unpublish": ("admin", "Make a published run private again."),
    "slo": ("slo", "Hold recent runs and traffic to objectives: budgets, burn rates, alerts."),
    "tokens": ("access", "Create, list and revoke the service's tokens."),
    "producers": ("access", "Let other machines record runs in this ledger."),
    "webhooks": ("webhooks", "Have finished runs, gate decisions and alerts sent to a URL."),
    "keys": ("keys", "Print the trust file; rotate, revoke and protect keys."),
    "witness": ("witness", "Serve as a witness, cosigning other logs' checkpoints."),
    "cosign": ("export", "Ask this ledger's witnesses to cosign it."),
    "retract": ("admin", "Mark a run as withdrawn."),
    "redact": ("admin", "Erase text from a run's evidence."),
    "backup": ("admin", "Make a consistent copy of the ledger."),
    "recover": ("admin", "Let a ledger that was restored from a backup take events again."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, summary = COMMANDS[cmd_name]
        gc.disable()  # Imports make no garbage worth the search for it.
        command: click.Command = getattr(
            importlib.import_module(f"{__package__}.{module}"), cmd_name
        )
        gc.freeze()
        gc.enable()
        command.help = f"{summary}\n\n{command.help or ''}"
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="evalledger")
def ledger() -> None:
    """Run agents through evaluations, and keep evidence that anyone can verify again.

    The ledger and its keys live in LEDGER_HOME, by default in your data folder.
    """


def _run() -> int:
    try:
        with ledger.make_context("ledger", sys.argv[1:]) as context:
            return int(ledger.invoke(context) or Exit.OK)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except LedgerError as error:
        complain(error)
        return error.exit_code
    except (KeyboardInterrupt, click.Abort):
        complain(LedgerError("Interrupted."))
        return Exit.INCONCLUSIVE
    except BrokenPipeError:
        # Whoever was reading has left. Python would complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Exit.FAULT
    except OSError as error:
        complain(LedgerError(f"{error}.", "Check the disk's free space and your permissions."))
        return Exit.FAULT
    except Exception:
        # Python's own exit status for a crash is 1, which here means a verdict.
        traceback.print_exc()
        complain(LedgerError("That is a fault in evalledger.", "Please report it."))
        return Exit.FAULT


def main() -> NoReturn:
    gc.set_threshold(50_000)  # Events are many, small and without cycles.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    status = _run()
    gc.freeze()  # Spares the exit a last collection.
    sys.exit(status)
