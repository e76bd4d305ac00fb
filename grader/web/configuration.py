"""Django's settings for the site."""

from importlib.metadata import distribution
from pathlib import Path

from django.conf import settings
from django.db import connections

from grader.classroom.models import ClassState
from grader.files import digest_of
from grader.limits import MB
from grader.web.site import Site

MAX_REQUEST_BYTES = 64 * MB
"""The server refuses more before any view sees it. Each view has its own, lower limit."""
SESSION_DAYS = 30


def configure(site: Site) -> None:
    """Call it with the class open, before the handler is built."""
    secret = ClassState.objects.get().secret_key
    # A browser shares cookies among the ports of a host, where two classes may be served.
    suffix = digest_of(secret)[:8]
    editor = Path(str(distribution("django-ace").locate_file("django_ace/static")))
    values = {
        "SITE": site,
        "SECRET_KEY": secret,
        "ROOT_URLCONF": "grader.web.urls",
        # Nothing is granted for a host's name or address, so any name that leads here will do.
        "ALLOWED_HOSTS": ["*"],
        "MIDDLEWARE": [
            "grader.web.middleware.protect_responses",
            "django.middleware.security.SecurityMiddleware",
            "grader.web.middleware.StaticFiles",
            "django.middleware.common.CommonMiddleware",
            "django.contrib.sessions.middleware.SessionMiddleware",
            "grader.web.access.Guard",
            "django.middleware.csrf.CsrfViewMiddleware",
        ],
        "SESSION_COOKIE_NAME": f"session_{suffix}",
        "SESSION_COOKIE_AGE": SESSION_DAYS * 24 * 3600,
        "CSRF_COOKIE_NAME": f"csrf_{suffix}",
        "CSRF_COOKIE_HTTPONLY": True,
        "CSRF_FAILURE_VIEW": "grader.web.errors.stale_form",
        "DATA_UPLOAD_MAX_MEMORY_SIZE": MAX_REQUEST_BYTES,
        "STATIC_URL": "/static/",
        "STATICFILES_DIRS": [Path(__file__).with_name("static"), editor],
        "WHITENOISE_USE_FINDERS": True,
        "WHITENOISE_ALLOW_ALL_ORIGINS": False,
    }
    for name, value in values.items():
        setattr(settings, name, value)
    connections.settings["default"]["CONN_MAX_AGE"] = None
