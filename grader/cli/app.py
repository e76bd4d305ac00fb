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
from grader.errors import GraderError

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


def main() -> None:
    try:
        app(prog_name="grader")
    except GraderError as error:
        tell(f"Error: {error}", "red", to=notices)
        sys.exit(error.exit_status)
    except OSError as error:
        cause = (
            "The disk is full. Free some space"
            if error.errno in (errno.ENOSPC, errno.EDQUOT)
            else "Put that right"
        )
        tell(
            f"Error: {error}\n{cause}, then run the same command: it goes on from where it was.",
            "red",
            to=notices,
        )
        sys.exit(1)
