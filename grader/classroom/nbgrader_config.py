"""The class folder's nbgrader_config.py. Our parts are only ever appended, so the instructor's lines stay."""

from grader.classroom.folder import ClassFolder
from grader.files import write_atomically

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

_REFRESH = """

# gradebook.db is a copy of grader's record, made when a command that reads it starts.
def refresh_for_grader(config_file):
    from traitlets.config import Application

    app = Application.instance() if Application.initialized() else None
    command = type(app).__name__
    if command in ("GenerateFeedbackApp", "FeedbackApp"):  # it would only say that autograded/ is empty
        raise SystemExit("`grader grade` has written the feedback. Go on with `nbgrader release_feedback`.")
    needs_it = command.startswith(("ExportApp", "CollectApp", "ReleaseFeedbackApp", "Db"))
    if not needs_it or hasattr(app, "refreshed_for_grader"):  # nbgrader reads this file several times
        return
    app.refreshed_for_grader = True
    try:
        from grader.lms.nbgrader_commands import prepare

        prepare(config_file, app)
    except ModuleNotFoundError as error:
        raise SystemExit(f"{error}. Run the nbgrader that was installed with grader.")
    except Exception as error:  # nbgrader would skip this file, and go on with old grades
        raise SystemExit(f"nbgrader was stopped, since grader's record could not be copied for it: {error}")


refresh_for_grader(__file__)
"""


def write_nbgrader_config(folder: ClassFolder) -> None:
    config = folder.root / "nbgrader_config.py"
    current = config.read_bytes() if config.exists() else _HEADER.encode()
    parts = {b"refuse_for_grader": _GUARD, b"refresh_for_grader": _REFRESH}
    if lacking := "".join(part for name, part in parts.items() if name not in current):
        write_atomically(config, current + lacking.encode(), durable=config.exists())
