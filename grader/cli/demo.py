"""grader demo"""

from pathlib import Path

from grader.cli.common import ClassOption, CourseOption, JobsOption, tell
from grader.cli.running import with_sandbox_if_possible
from grader.course.loading import Course
from grader.errors import UsageError


def demo(out: ClassOption = Path("demo-class"), jobs: JobsOption = None, course: CourseOption = None) -> None:
    """Make a sample class from the first assignment's known answers, and grade it."""
    from grader.authoring.sample_class import PREFIX, write_sample_class
    from grader.batch import Batch
    from grader.cli.grading import grade_and_report

    assignments = Course.find(course).assignments()
    if not assignments:
        raise UsageError("This course has no assignment. Make one with `grader new NAME`.")
    if any(not student.name.startswith(PREFIX) for student in out.glob("submitted/*")):
        raise UsageError(f"{out} holds a real class. Give the demo another folder with --out.")
    samples = out / "samples"
    count = write_sample_class(assignments[0], samples)
    tell(f"Grading {count} sample submissions of {assignments[0].name}, from {samples}\n")
    name, root = assignments[0].name, assignments[0].root
    with_sandbox_if_possible(
        lambda confined: grade_and_report(name, root, out, Batch([samples], jobs=jobs, confined=confined))
    )
