"""Making the class folder an nbgrader course."""

from grader.classroom.folder import ClassFolder
from grader.course.model import Assignment
from grader.files import write_atomically, write_if_changed

COURSE_ID = "course"

_HEADER = f"""\
# nbgrader's settings for this class. Add your own, such as c.Exchange.root.
from pathlib import Path

c = get_config()
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.CourseDirectory.course_id = "{COURSE_ID}"
"""

# It imports nothing of ours: nbgrader skips a config file that fails, and the guard would go with it.
_GUARD = """

# These three steps would run students' code unconfined, or overwrite what grader wrote.
def refuse_for_grader(advice):
    from nbconvert.exporters import NotebookExporter
    from nbgrader.converters import NbGraderException

    class Refusal(NotebookExporter):
        def __init__(self, parent, **options):
            parent.log.error("This class folder is managed by grader. %s", advice)
            raise NbGraderException(advice)

    return Refusal


c = get_config()
c.Autograde.exporter_class = refuse_for_grader("Grade with `grader grade ASSIGNMENT`.")
c.GenerateAssignment.exporter_class = refuse_for_grader("`grader grade ASSIGNMENT` fills release/.")
c.GenerateFeedback.exporter_class = refuse_for_grader("`grader grade` and `grader mark` write the feedback.")
"""


def lay_out(folder: ClassFolder, assignment: Assignment) -> None:
    """Write whatever is missing or stale. The instructor's own settings stay."""
    config = folder.root / "nbgrader_config.py"
    current = config.read_bytes() if config.exists() else _HEADER.encode()
    if b"refuse_for_grader" not in current:
        write_atomically(config, current + _GUARD.encode(), durable=config.exists())
    notebook = assignment.notebook_name(assignment.languages[0])
    write_if_changed(
        folder.root / "source" / assignment.name / notebook, (assignment.handout / notebook).read_bytes()
    )
    for name, path in assignment.handout_files().items():
        write_if_changed(folder.root / "release" / assignment.name / name, path.read_bytes())
    folder.submitted.mkdir(exist_ok=True)
