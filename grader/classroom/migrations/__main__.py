"""`python -m grader.classroom.migrations` writes the migration for a change to the models."""

import sys

from django.core.management import call_command

call_command("makemigrations", "classroom", "--no-header", *sys.argv[1:])
