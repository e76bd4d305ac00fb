"""What `mark`, `serve` and `demo --serve` share: the site in a terminal."""

import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from grader.cli.common import notices, tell

if TYPE_CHECKING:
    from grader.web.site import Site

LOOPBACK = "127.0.0.1"
USUAL_PORT = 8000

HostOption = Annotated[
    str, typer.Option("--host", metavar="H", help="The address to listen on. 0.0.0.0 lets other machines in.")
]
PortOption = Annotated[int, typer.Option("--port", metavar="N", min=0, max=65535, help="0: any free port.")]
RosterOption = Annotated[
    Path | None,
    typer.Option(
        "--roster", metavar="FILE", exists=True, dir_okay=False, help="The class list, as CSV or xlsx."
    ),
]
FreePortOption = Annotated[
    int | None, typer.Option("--port", metavar="N", min=0, max=65535, help="Default: a free one.")
]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Print the address only.")]


def run_site(
    site: "Site",
    listener: socket.socket,
    no_browser: bool,
    *,
    first_page: str = "",
    always_publish: Sequence[str] = (),
    student_link: str = "",
) -> None:
    """Until Ctrl-C. Whoever runs it gets a link that signs them in as the instructor."""
    import logging
    from ipaddress import ip_address

    from grader.classroom.invitations import note_running_at
    from grader.classroom.keys import instructor, sign_in_link
    from grader.classroom.marks import latest_marking
    from grader.web.server import address_of, serve

    for library in ("django", "waitress"):
        logging.getLogger(library).handlers = logging.getLogger("grader").handlers
    address = address_of(listener)
    note_running_at(address, site.for_students)
    link = sign_in_link(address, site.one_time_key(instructor()), first_page)

    def announce() -> None:
        tell(f"Teacher's link, which works once: {link}")
        if student_link:
            tell(f"Student's link: {student_link}")
            tell("A browser holds one sign-in at a time. To see both, open one in a private window.")
        tell(f"The site is at {address}. Press Ctrl-C here to stop it.")
        if not ip_address(listener.getsockname()[0]).is_loopback:
            advice = "Keys cross the network unencrypted. For a class, put HTTPS in front: see docs/site.md."
            tell(advice, "yellow", to=notices)
        if not no_browser:  # Some browsers hold the caller until they close.
            threading.Thread(target=webbrowser.open, args=[student_link or link], daemon=True).start()

    before = latest_marking()
    serve(site, listener, announce)
    marked = {name for name, *_ in latest_marking() - before}
    for name in sorted(marked.union(always_publish).intersection(site.course.names())):
        _publish(site, name)


def _publish(site: "Site", name: str) -> None:
    from grader.classroom.grades import class_grades
    from grader.reports.publish import publish

    with site.folder.lock():
        assignment = site.assignment(name)
        publish(site.folder, assignment, class_grades(site.folder, assignment))
    tell(f"\nThe feedback pages and the class report of {name} now show your marks.")
