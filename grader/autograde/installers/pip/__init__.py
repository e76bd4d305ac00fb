"""Stands in for pip in a sandbox, where installing would fail and take the rest of the cell with it."""


def main(_arguments: object = None) -> int:
    print("pip does nothing during grading.")
    return 0
