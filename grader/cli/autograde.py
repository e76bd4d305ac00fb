"""grader autograde"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import JobsOption, tell
from grader.errors import GraderError, UsageError

if TYPE_CHECKING:
    from grader.autograde.notes import Summary

SETTINGS = {"ignore_unknown_options": True}
"""What is not ours goes to nbgrader."""


def autograde(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ASSIGNMENT",
            help="With any options of `nbgrader autograde`, such as --force, --student ID, --notebook NAME.",
        ),
    ] = None,
    jobs: JobsOption = None,
    allow_network: Annotated[
        bool, typer.Option("--allow-network", help="Let notebooks use the network.")
    ] = False,
    allow_read: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", exists=True, help="Let notebooks read this too.")
    ] = None,
    allow_env: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Pass this environment variable on.")
    ] = None,
    memory: Annotated[int, typer.Option(metavar="MB", min=64, max=10**7, help="For a notebook.")] = 2048,
    disk: Annotated[int, typer.Option(metavar="MB", min=1, max=10**7, help="What one may write.")] = 256,
    no_source_check: Annotated[
        bool, typer.Option("--no-source-check", help="Grade even if your own source cannot pass here.")
    ] = False,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run student code with all your rights.")
    ] = False,
) -> None:
    """Grade an assignment of an existing nbgrader course, in place of `nbgrader autograde`."""
    _refuse_class_folder(Path.cwd())
    if os.name != "posix":
        raise GraderError("`grader autograde` needs Linux or macOS. On Windows, use WSL 2.")
    from grader.autograde import run
    from grader.autograde.profile import NETWORK_VARIABLES, Allowance
    from grader.cli.running import progress_bar
    from grader.judge.pool import available_cores

    if unset := set(allow_env or []) - os.environ.keys():
        raise UsageError(f"--allow-env: the variable {min(unset)} is not set.")
    names = [*(allow_env or []), *(NETWORK_VARIABLES if allow_network else ())]
    allowance = Allowance(
        memory_mb=memory,
        disk_mb=disk,
        confined=not no_sandbox,
        network=allow_network,
        paths=tuple(Path(os.path.abspath(path)) for path in allow_read or []),
        variables={name: os.environ[name] for name in names if name in os.environ},
    )
    options = run.Options(arguments or [], allowance, jobs or available_cores(), not no_source_check)
    failed = False
    try:
        for summary in run.autograde(options, progress_bar, _refuse_class_folder):
            _show(summary)
            failed |= any(outcome.failed for outcome in summary.outcomes)
    except KeyboardInterrupt:
        tell("Interrupted. The same command goes on from here.", "yellow")
        raise typer.Exit(130) from None
    raise typer.Exit(int(failed))


def _refuse_class_folder(root: Path) -> None:
    # Asking properly loads Django, which an nbgrader course should not wait for.
    if any((root / name).exists() for name in ("class.db", "attempts", "intake")):
        from grader.classroom.folder import ClassFolder
        from grader.classroom.opening import is_class

        if is_class(folder := ClassFolder(root)):
            raise UsageError(
                f"{root} is a class folder of grader, not an nbgrader course."
                f" Use `{folder.command('grade ASSIGNMENT')}`."
            )


def _show(summary: "Summary") -> None:
    from grader.autograde.notes import Kind

    outcomes = sorted(summary.outcomes, key=lambda outcome: outcome.student)
    ungraded = sum(any(kind in (Kind.FAILED, Kind.NO_NOTEBOOK) for kind, _ in o.notes) for o in outcomes)
    counts = [f"{len(outcomes) - ungraded} graded"]
    counts += [f"{ungraded} not graded"] if ungraded else []
    counts += [f"{summary.skipped} graded before (--force grades them again)"] if summary.skipped else []
    tell(f"{summary.assignment}: {', '.join(counts)}.", "bold")
    for kind in Kind:
        listed = [(o.student, [what for found, what in o.notes if found is kind]) for o in outcomes]
        if lines := [f"  {student}: {'; '.join(notes)}" for student, notes in listed if notes]:
            tell(f"\n{kind.value}:", "red" if kind is Kind.FAILED else "yellow")
            tell("\n".join(lines))
