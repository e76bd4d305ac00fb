"""grader demo"""

from pathlib import Path
from typing import Annotated

import typer

from grader.cli.common import ClassOption, CourseOption, JobsOption, tell
from grader.cli.running import with_sandbox_if_possible
from grader.cli.serving import LOOPBACK, USUAL_PORT, FreePortOption, HostOption, NoBrowserOption, run_site
from grader.course.loading import Course
from grader.errors import UsageError


def demo(
    out: ClassOption = Path("demo-class"),
    jobs: JobsOption = None,
    serve: Annotated[bool, typer.Option("--serve", help="Then show the class on the site.")] = False,
    host: HostOption = LOOPBACK,
    port: FreePortOption = None,
    no_browser: NoBrowserOption = False,
    course: CourseOption = None,
) -> None:
    """Make a sample class from the first assignment's known answers, and grade it."""
    from grader.authoring.sample_class import PREFIX, write_sample_class
    from grader.batch import Batch
    from grader.cli.grading import grade_and_report

    found = Course.find(course)
    assignments = found.assignments()
    if not assignments:
        raise UsageError("This course has no assignment. Make one with `grader new NAME`.")
    if not all(student.startswith(PREFIX) for student in _students_in(out)):
        raise UsageError(f"{out} holds a real class. Give the demo another folder with --out.")
    samples = out / "samples"
    count = write_sample_class(assignments[0], samples)
    tell(f"Grading {count} sample submissions of {assignments[0].name}, from {samples}\n")
    name, root = assignments[0].name, assignments[0].root
    with_sandbox_if_possible(
        lambda confined: grade_and_report(name, root, out, Batch([samples], jobs=jobs, confined=confined))
    )
    if serve:
        _serve(out, found, jobs, host, port, no_browser)


def _students_in(out: Path) -> list[str]:
    from grader.classroom.folder import ClassFolder
    from grader.classroom.models import Person
    from grader.classroom.opening import open_class

    students = [path.name for path in out.glob("submitted/*")]
    if ClassFolder(out).database.exists():
        with open_class(out):
            students += Person.objects.filter(is_staff=False).values_list("student", flat=True)
    return students


def _serve(
    out: Path, course: Course, jobs: int | None, host: str, port: int | None, no_browser: bool
) -> None:
    from grader.authoring.sample_class import PREFIX
    from grader.classroom.invitations import invite
    from grader.classroom.models import Person
    from grader.classroom.opening import open_class
    from grader.classroom.visibility import open_to_students
    from grader.web.server import address_of, listen
    from grader.web.site import Site

    with listen(host, port, USUAL_PORT) as listener, open_class(out) as folder:
        for assignment in course.assignments():
            open_to_students(folder, assignment)
        student, _ = Person.objects.get_or_create(student=f"{PREFIX}student", defaults={"name": "Student 01"})
        (invitation,) = invite([student], address_of(listener))
        tell("")
        run_site(Site(folder, course, jobs), listener, no_browser, student_link=invitation.link)
