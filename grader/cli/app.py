"""The `grader` command. Each command imports what it needs only when it runs, which keeps the rest quick."""

import errno
import logging
import sys
from typing import Annotated

import typer

from grader.cli import (
    assign,
    autograde,
    demo,
    export,
    grade,
    init,
    invite,
    listing,
    mark,
    new,
    release,
    restore,
    serve,
    similar,
    validate,
)
from grader.cli.common import notices, tell
from grader.errors import GraderError, NoSandbox

app = typer.Typer(
    help="Grade a class's notebooks, from the LMS's zip to grades and feedback.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo.demo)
app.command("list")(listing.list_assignments)
app.command()(release.release)
app.command()(grade.grade)
app.command()(assign.assign)
app.command()(assign.merge)
app.command()(mark.mark)
app.command()(serve.serve)
app.command()(invite.invite)
app.command()(export.export)
app.command()(similar.similar)
app.command(context_settings=autograde.SETTINGS)(autograde.autograde)
app.command()(restore.restore)
app.command()(validate.validate)
app.command()(init.init)
app.command()(new.new)


class _Notices(logging.Handler):
    """What the engine has to say while it works."""

    def emit(self, record: logging.LogRecord) -> None:
        tell(self.format(record), "yellow", to=notices)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        tell(f"grader {version('tree-ensembles-course')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", is_eager=True, callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    logging.getLogger("grader").addHandler(_Notices())
    # nbformat loads jsonschema, which can do without this grammar. Building it takes two seconds.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def main() -> None:
    try:
        app(prog_name="grader")
    except NoSandbox as error:
        _fail(
            f"Student code cannot be confined here, so none was run: {error}.\n"
            f"{error.advice} If you trust every submission with your files, give --no-sandbox."
        )
    except GraderError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        remedy = "The disk is full. Free some space" if is_full else "Put that right"
        _fail(f"{error}\n{remedy}, then run the same command: it goes on from where it was.")


def _fail(message: str, status: int = 1) -> None:
    tell(f"Error: {message}", "red", to=notices)
    sys.exit(status)
