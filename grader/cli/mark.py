"""grader mark"""

import zlib

from grader.cli.common import DEFAULT_CLASS, AssignmentName, ClassOption, CourseOption, tell
from grader.cli.serving import LOOPBACK, FreePortOption, HostOption, NoBrowserOption, run_site
from grader.errors import UsageError


def mark(
    assignment: AssignmentName,
    out: ClassOption = DEFAULT_CLASS,
    host: HostOption = LOOPBACK,
    port: FreePortOption = None,
    no_browser: NoBrowserOption = False,
    course: CourseOption = None,
) -> None:
    """Mark written answers, comment and override scores, in your browser."""
    from grader.classroom.grades import class_grades
    from grader.classroom.opening import course_of, open_class
    from grader.cli.reminders import remind
    from grader.web.server import listen
    from grader.web.site import Site

    with open_class(out) as folder:
        site = Site(folder, course_of(folder, course), for_students=False)
        chosen = site.assignment(assignment)
        grades = class_grades(folder, chosen)
        if not any(grade.attempt for grade in grades):
            raise UsageError(
                f"{out} holds no graded work for {chosen.name}. Run `grader grade {chosen.name}` first, "
                "or name the class folder with --out."
            )
        tell(f"Written answers still to mark: {remind(folder, chosen, grades)}")
        del grades
        # A class keeps its port, so that open pages go on working after a restart.
        usual_port = 20_000 + zlib.crc32(bytes(out.resolve())) % 10_000
        with listen(host, port, usual_port) as listener:
            first_page = f"/staff/assignments/{chosen.name}/marking/"
            run_site(site, listener, no_browser, first_page=first_page, always_publish=[chosen.name])
        tell(f"Written answers still to mark: {remind(folder, chosen, class_grades(folder, chosen))}")
        tell(f"Next: {folder.command(f'export {chosen.name}')} --to grades.csv")
