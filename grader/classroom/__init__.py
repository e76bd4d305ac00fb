"""A class: its record, its deadlines and its grades.

Importing this sets Django up, since the record's models need that. `opening.open_class` then points it at
one class folder's database.
"""

import django
from django import conf

conf.settings.configure(
    INSTALLED_APPS=["django.contrib.sessions", "grader.classroom"],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": ":memory:",
            # A transaction takes the write lock at once, so what it has read stays true until it ends.
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 60},
        }
    },
    DEFAULT_AUTO_FIELD="django.db.models.BigAutoField",
    LOGGING_CONFIG=None,
    TIME_ZONE="UTC",
    USE_I18N=False,
)
django.setup()
