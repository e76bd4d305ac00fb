"""Running the site until it is told to stop."""

import logging
import resource
import signal
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import waitress
from django.contrib.sessions.backends.db import SessionStore
from django.core.handlers.wsgi import WSGIHandler

from grader.classroom.backups import back_up_if_changed
from grader.classroom.database import own_connection
from grader.classroom.models import Attempt
from grader.errors import UsageError
from grader.evaluation.service import Evaluator
from grader.web.background import repeating
from grader.web.configuration import MAX_REQUEST_BYTES, configure
from grader.web.site import Site
from grader.web.staff.batches import Batches
from grader.web.student.handing_in import handing_in_idle_answers

THREADS = 64
CONNECTIONS = 4000
_OTHER_FILES = 500
SECONDS_BETWEEN_BACKUPS = 300
_SECONDS_BETWEEN_LOOKS = 10


@contextmanager
def running(site: Site) -> Iterator[None]:
    """All that the views need, but for the socket."""
    configure(site)
    with ExitStack() as services:
        back_up = partial(back_up_if_changed, site.folder, at_most_every=SECONDS_BETWEEN_BACKUPS)
        failure = f"No backup could be made in {site.folder.backups}"
        services.enter_context(repeating(back_up, _SECONDS_BETWEEN_LOOKS, failure))
        site.batches = services.enter_context(Batches(site.folder))
        site.evaluator = Evaluator(
            site.folder,
            site.assignment,
            jobs=site.jobs,
            scheduler=site.scheduler,
            confined=site.confined,
            catching_up=site.for_students,
        )
        services.enter_context(site.evaluator)
        services.enter_context(handing_in_idle_answers(site))
        yield


def serve(site: Site, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Returns after Ctrl-C or SIGTERM."""
    _keep_logs_to_faults()
    with running(site), ThreadPoolExecutor(1) as background:
        SessionStore.clear_expired()
        background.submit(_prepare_board, site)
        server = waitress.create_server(
            WSGIHandler(),
            sockets=[listener],
            threads=THREADS,
            connection_limit=_room_for_connections(),
            asyncore_use_poll=True,
            channel_timeout=30,
            cleanup_interval=10,
            max_request_body_size=MAX_REQUEST_BYTES,
            ident="grader",
            trusted_proxy="::1" if listener.family == socket.AF_INET6 else "127.0.0.1",
            trusted_proxy_headers="x-forwarded-for x-forwarded-proto x-forwarded-host",
        )
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        try:
            on_ready()
            server.run()
        except KeyboardInterrupt:
            pass
        finally:
            server.close()


def _prepare_board(site: Site) -> None:
    """Reading a large class takes seconds, so it starts before anyone asks. A failure shows on the page."""
    with own_connection():
        if latest := Attempt.objects.last():
            with site.standings(site.assignment(latest.assignment)):
                pass


def listen(host: str, port: int | None, preferred: int = 0) -> socket.socket:
    """With no port: the preferred one if it is free, else any."""
    if port is None:
        with suppress(UsageError):
            return listen(host, preferred)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port or 0), family=family, backlog=1024)
    except OSError as error:
        raise UsageError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from None


def address_of(listener: socket.socket) -> str:
    """What to type into a browser."""
    host, port = listener.getsockname()[:2]
    if host in ("0.0.0.0", "::"):
        return f"http://{socket.gethostname()}:{port}"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _room_for_connections() -> int:
    """Each browser keeps several open, and a process usually starts with room for only 1,024 files."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = CONNECTIONS + _OTHER_FILES
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        wanted = wanted if most == resource.RLIM_INFINITY else min(wanted, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
    return max(wanted - _OTHER_FILES, 100)


def _keep_logs_to_faults() -> None:
    """A wrong address or a short queue is no news. A view's traceback is."""
    for name in ("django", "waitress.queue"):
        logging.getLogger(name).setLevel(logging.ERROR)
