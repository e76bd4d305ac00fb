"""Files from the staff's browsers. A large one comes in pieces, so that no request need be large."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.http import HttpResponse, JsonResponse

from grader.errors import UsageError
from grader.limits import MB
from grader.texts import say
from grader.web.access import for_staff
from grader.web.errors import Refusal
from grader.web.request import Request
from grader.web.staff.batches import without_folder
from grader.web.staff.lookups import whole_number

SHEET_BYTES = 32 * MB
"""A roster or a gradebook, which comes in one request."""
PIECE_BYTES = 8 * MB
DOWNLOAD_BYTES = 4096 * MB


@for_staff("POST", max_bytes=PIECE_BYTES)
def receive_piece(request: Request) -> HttpResponse:
    """The body goes at `offset` of the file `name`, which the form's `field` holds."""
    field, offset = request.GET.get("field"), whole_number(request.GET.get("offset"))
    if field not in ("downloads", "roster", "times"):
        raise Refusal(400, say("web.bad_request"))
    if offset + len(request.body) > DOWNLOAD_BYTES:
        raise Refusal(413, say("web.too_large", limit=DOWNLOAD_BYTES // MB))
    path = (
        upload_folder(request, request.GET.get("upload", ""))
        / field
        / _file_name(request.GET.get("name", ""))
    )
    if offset != (path.stat().st_size if path.exists() else 0):
        raise Refusal(409, say("staff.upload_lost"))
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(request.body)
    return JsonResponse({})


def upload_folder(request: Request, token: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{32}", token):
        raise Refusal(400, say("web.bad_request"))
    return request.site.batches.uploads / token


@contextmanager
def uploaded_sheet(request: Request, field: str) -> Iterator[Path]:
    """The readers tell a file's kind partly by its name, so it keeps that."""
    if not (sent := request.FILES.get(field)):
        raise Refusal(400, say("staff.no_file"))
    with tempfile.TemporaryDirectory(dir=request.site.batches.uploads) as folder:
        path = Path(folder, _file_name(sent.name))
        with path.open("wb") as file:
            shutil.copyfileobj(sent, file)
        try:
            yield path
        except UsageError as error:
            raise UsageError(without_folder(error.text, Path(folder))) from None


def _file_name(name: str) -> str:
    if not name.strip(".") or re.search(r"[/\x00]", name) or len(name.encode(errors="replace")) > 255:
        raise Refusal(400, say("staff.bad_name", name=name[:80]))
    return name
