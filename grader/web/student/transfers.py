"""Work that comes and goes as a whole: downloads, uploads, resets and restores."""

import io
import re
import tempfile
import zipfile
from pathlib import Path

from django.core.exceptions import BadRequest
from django.http import FileResponse, Http404, HttpResponse, HttpResponseRedirect

from grader.course.model import Assignment
from grader.evaluation.admission import ATTEMPT_BYTES
from grader.reading.definitions import names_defined_in
from grader.reading.expected import expected_of
from grader.reading.model import Unreadable
from grader.reading.work import read_work
from grader.texts import say
from grader.web.access import for_members
from grader.web.pages import notify, redirect
from grader.web.request import Request
from grader.web.student.drafts import Drafts
from grader.web.student.handing_in import catch_deadline
from grader.web.student.notebook import Texts, notebook_file, texts_of
from grader.web.student.pages import is_code
from grader.web.student.standing import UPLOAD
from grader.web.student.steps import steps_of
from grader.web.student.views import drafts_of, own_entry


@for_members("GET")
def download_notebook(request: Request, assignment: Assignment) -> HttpResponse:
    ((name, content),) = _notebook(request, assignment).items()
    kind = "application/x-ipynb+json"
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=name, content_type=kind)


@for_members("GET")
def download_handout(request: Request, assignment: Assignment) -> HttpResponse:
    """The handout's folder, with the student's notebook in place of the empty ones."""
    empty, content = set(map(assignment.notebook_name, assignment.languages)), io.BytesIO()
    files = {
        name: path.read_bytes() for name, path in assignment.handout_files().items() if name not in empty
    }
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in (_notebook(request, assignment) | files).items():
            archive.writestr(f"{assignment.name}/{name}", data)
    content.seek(0)
    return FileResponse(content, as_attachment=True, filename=f"{assignment.name}.zip")


@for_members("POST", max_bytes=ATTEMPT_BYTES)
def upload(request: Request, assignment: Assignment) -> HttpResponse:
    """The file is handed in as it is, and its work goes into the editors."""
    drafts, file = drafts_of(request, assignment), request.FILES.get("notebook")
    try:
        if not file:
            raise Unreadable(say("student.no_file"))
        name, content = re.sub(r"[^\w.-]", "_", file.name)[-60:].lstrip("._") or "notebook", file.read()
        texts = _texts_in_file(name, content, assignment)
    except Unreadable as problem:
        notify(request, say("student.not_uploaded", reason=problem.reason), "urgent")
        return redirect("student_assignment", assignment.name)
    catch_deadline(request.site, drafts)
    before = drafts.as_of(None)  # so that `replace` keeps what the editors showed until now
    attempt = request.site.evaluator.evaluate(request.person, assignment, {name: content}, origin=UPLOAD)
    before.replace(texts, is_handed_in=True)
    notify(request, say("student.uploaded"))
    return redirect("student_attempt", assignment.name, attempt.pk)


@for_members("POST")
def restore(request: Request, assignment: Assignment) -> HttpResponse:
    """`source` is `stub`, `replaced` or an attempt's id. With no `cell`, all of the code is meant."""
    drafts, source = drafts_of(request, assignment), request.POST.get("source", "")
    cells = request.POST.getlist("cell") or list(filter(is_code, drafts.stubs))
    if not set(cells) <= drafts.stubs.keys():
        raise Http404
    texts = _texts_from(drafts, source)
    catch_deadline(request.site, drafts)
    drafts.replace({cell: texts[cell] for cell in cells if cell in texts})
    notify(request, say("student.was_reset" if source == "stub" else "student.was_restored"))
    steps = [step for step in steps_of(drafts) if set(step.page.editors) & set(cells)]
    back = next((step for step in steps if step.page.id == request.POST.get("page")), steps[0])
    return HttpResponseRedirect(back.address, status=303)


def _notebook(request: Request, assignment: Assignment) -> dict[str, bytes]:
    return notebook_file(assignment, request.language, drafts_of(request, assignment).texts())


def _texts_from(drafts: Drafts, source: str) -> Texts:
    stubs = {cell: stub for cell, stub in drafts.stubs.items() if is_code(cell)}
    if source == "stub":
        return stubs
    if source == "replaced":
        return {cell: row.replaced for cell, row in drafts.rows.items() if row.replaced}
    if not re.fullmatch(r"[0-9]{1,18}", source):
        raise BadRequest
    return stubs | drafts.texts_in(own_entry(drafts, int(source)).attempt)


def _texts_in_file(name: str, content: bytes, assignment: Assignment) -> Texts:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        work = read_work(Path(folder), expected_of(assignment))
    texts = texts_of(work, assignment)
    code = "\n".join([*(cell.source for cell in work.cells if cell.kind == "code"), *work.helpers.values()])
    if not (work.written or (texts and names_defined_in(code).intersection(assignment.names))):
        raise Unreadable(say("student.no_work", file=name))
    return texts
