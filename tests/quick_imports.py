"""Import this before nbformat, to save the two seconds that `grader.cli.app` saves the commands."""

import sys

sys.modules.setdefault("rfc3987_syntax", None)
