"""grader serve"""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.common import DEFAULT_CLASS, ClassOption, CourseOption, JobsOption
from grader.cli.serving import LOOPBACK, USUAL_PORT, HostOption, NoBrowserOption, PortOption, run_site


def serve(
    assignments: Annotated[
        list[str] | None, typer.Argument(metavar="[ASSIGNMENT]...", help="Opens these to students.")
    ] = None,
    out: ClassOption = DEFAULT_CLASS,
    roster: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The class list, as CSV or xlsx.")
    ] = None,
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
    from grader.classroom.opening import course_of, is_class, open_class
    from grader.classroom.visibility import open_to_students
    from grader.course.loading import Course
    from grader.web.server import listen
    from grader.web.site import Site

    if not is_class(ClassFolder(out)):  # A mistake in the command must leave no folder behind.
        for name in assignments or []:
            Course.find(course).assignment(name)
    with listen(host, port) as listener, open_class(out, create=True) as folder:
        site = Site(folder, course_of(folder, course), jobs, scheduler)
        for assignment in [site.assignment(name) for name in assignments or []]:
            open_to_students(folder, assignment)
        run_site(site, listener, no_browser)
