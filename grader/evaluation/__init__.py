"""Grading attempts one by one as they arrive, for as long as a server runs."""
