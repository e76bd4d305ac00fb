"""grader serve"""

from typing import Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, ClassOption, CourseOption, JobsOption, tell
from grader.cli.serving import (
    LOOPBACK,
    USUAL_PORT,
    HostOption,
    NoBrowserOption,
    PortOption,
    RosterOption,
    run_site,
)


def serve(
    assignments: Annotated[
        list[str] | None, typer.Argument(metavar="[ASSIGNMENT]...", help="Opens these to students.")
    ] = None,
    out: ClassOption = DEFAULT_CLASS,
    roster: RosterOption = None,
    host: HostOption = LOOPBACK,
    port: PortOption = USUAL_PORT,
    jobs: JobsOption = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
    ] = None,
    no_browser: NoBrowserOption = False,
    course: CourseOption = None,
) -> None:
    """Run the site, where students evaluate their code and staff follow the class."""
    from grader.classroom.folder import ClassFolder
    from grader.classroom.invitations import without_key
    from grader.classroom.opening import course_of, is_class, open_class
    from grader.classroom.visibility import open_to_students
    from grader.course.loading import Course
    from grader.lms.intake import take_in_roster
    from grader.web.server import listen
    from grader.web.site import Site

    if not is_class(ClassFolder(out)):  # A mistake in the command must leave no folder behind.
        for name in assignments or []:
            Course.find(course).assignment(name)
    with listen(host, port) as listener, open_class(out, create=True) as folder:
        site = Site(folder, course_of(folder, course), jobs, scheduler)
        named = [site.assignment(name) for name in assignments or []]
        if roster:
            tell(f"Students on the roster: {len(take_in_roster(roster))}")
        for assignment in named:
            open_to_students(folder, assignment)
        if count := without_key().count():
            tell(
                f"Students without a key: {count}. Give them theirs: {folder.command('invite')} --to keys.csv"
            )
        run_site(site, listener, no_browser)
