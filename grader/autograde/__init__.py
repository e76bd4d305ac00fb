"""Grading existing nbgrader courses: its converter, with our sandbox in place of its kernel."""
