"""Reading a student's tree against its training rows. Ties make many trees right, so none is compared."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from checkkit import Handle, as_dict, expect, fail, read_each
from public_checks import is_plain
from solutions.decision_tree.formulas import gain, gain_ratio, gini_index, groups, majorities

TIE = 1e-6
_COLUMN_NAME = re.compile(r"[A-Za-z_ ]*(-?[0-9]{1,9})")


@dataclass
class Node:
    rows: list[list]
    labels: list
    path: list[tuple[int, Any]]
    """The (column, value) of each branch from the root."""
    column: int | None = None
    label: Any = None
    children: dict[Any, "Node"] = field(default_factory=dict)

    @property
    def place(self) -> str:
        steps = [f"X[:, {column}] == {value!r}" for column, value in self.path]
        if len(steps) > 6:
            steps[3:-2] = ["…"]
        return " → ".join(["self.tree", *steps])

    def values(self, column: int) -> list:
        return [row[column] for row in self.rows]

    def unused(self) -> list[int]:
        return [column for column in range(len(self.rows[0])) if column not in dict(self.path)]

    def varying(self) -> list[int]:
        return [column for column in self.unused() if len(set(self.values(column))) > 1]

    def gain(self, column: int) -> float:
        return gain(self.values(column), self.labels)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children.values():
            yield from child.walk()

    def reached_by(self, row: list) -> "Node":
        """A leaf, or the node that has no branch for this row."""
        child = None if self.column is None else self.children.get(row[self.column])
        return child.reached_by(row) if child else self


def tree_of(model: Handle) -> Any:
    """The tree under any name, without notes and with numbers for its columns: form has checks of its own."""
    if not hasattr(model, "tree"):
        [[attributes]] = read_each([model], "__dict__")
        for name, value in as_dict(attributes).items():
            if "tree" in str(name) or "root" in str(name):
                return _without_notes(value)
    return _without_notes(model.tree)


def _without_notes(part: Any) -> Any:
    if not isinstance(part, dict):
        return part
    splits = {
        int(number[1]): value
        for key, value in part.items()
        if isinstance(value, dict) and (number := _COLUMN_NAME.fullmatch(str(key)))
    }
    if len(splits) != 1:
        return part
    [(column, branches)] = splits.items()
    return {column: {value: _without_notes(child) for value, child in branches.items()}}


def read_tree(tree: Any, X: np.ndarray, y: np.ndarray) -> Node:
    """Fails unless the tree has the stated form and its branches fit the rows."""
    expect(tree is not None, "is_none", what="self.tree")
    return _read(tree, Node(X.tolist(), y.tolist(), []), tree)


def _read(part: Any, node: Node, tree: Any) -> Node:
    shown = {"node": node.place, "actual": tree}
    if is_plain(part):
        node.label = part
        return node
    expect(isinstance(part, dict) and len(part) == 1, "tree_form", **shown)
    [(column, branches)] = part.items()
    expect(column != -1, "no_column_chosen", **shown)
    expect(isinstance(branches, dict) and column in range(len(node.rows[0])), "tree_form", **shown)
    node.column = column = int(column)
    rows, labels = groups(node.values(column), node.rows), groups(node.values(column), node.labels)
    if column not in node.unused() or not rows.keys() <= branches.keys():
        _explain_branches(node, column, set(branches), shown)
    for value, child in branches.items():
        if value in rows:
            below = Node(rows[value], labels[value], [*node.path, (column, value)])
            node.children[value] = _read(child, below, tree)
        else:
            expect(is_plain(child) and child in majorities(node.labels), "empty_branch", value=value, **shown)
    return node


def _explain_branches(node: Node, column: int, keys: set, shown: dict[str, Any]) -> None:
    unused, values = node.unused(), set(node.values(column))
    # Only where no two columns share a value do the branches show which column was meant.
    if column < len(unused) and keys.isdisjoint(values) and keys >= set(node.values(unused[column])):
        fail("shifted_index", column=column, original=unused[column], **shown)
    expect(column in unused, "column_used_again", column=column, **shown)
    expect(not keys >= set(map(str, values)), "became_strings", **shown)
    fail("missing_branch", column=column, values=sorted(values - keys), **shown)


def expect_right_leaves(root: Node, tree: Any, at_zero_gain: bool) -> None:
    """Only the check that is about zero gain demands a split there."""
    for node in root.walk():
        shown = {"node": node.place, "actual": tree}
        mixed = len(set(node.labels)) > 1
        if node.column is not None:
            expect(mixed, "split_pure_node", **shown)
            continue
        if mixed and node.varying():
            expect(max(map(node.gain, node.varying())) < 1e-4, "stopped_early", **shown)
            expect(not at_zero_gain, "stopped_at_zero_gain", **shown)
        right = majorities(node.labels)
        if node.label not in right:
            expect(node.label not in map(str, right), "became_strings", **shown)
            fail("wrong_leaf", label=node.label, right=right, **shown)


def expect_best_splits(root: Node, tree: Any, name_the_rule: bool, tie: float = TIE) -> None:
    """A wrong rule is named only on a table that tells the rules apart: on others, it may fit by chance."""
    splits = [(node, node.column) for node in root.walk() if node.column is not None]
    for node, column in splits:
        if not _is_best(node, column, Node.gain, tie):
            best = max(node.unused(), key=node.gain)
            gains = {"gain": f"{node.gain(column):.4f}", "best_gain": f"{node.gain(best):.4f}"}
            key = _rule_followed(splits) if name_the_rule else "not_highest_gain"
            fail(key, node=node.place, column=column, best=best, actual=tree, **gains)


def _is_best(node: Node, column: int, score: Callable[[Node, int], float], tie: float = TIE) -> bool:
    chosen = score(node, column)
    return all(score(node, other) <= chosen + tie for other in node.varying() if other != column)


def _rule_followed(splits: list[tuple[Node, int]]) -> str:
    """The wrong rule that explains every split of the tree, if there is one."""
    root = splits[0][0]
    rules: dict[str, Callable[[Node, int], float]] = {
        "columns_in_order": lambda node, column: -column,
        "gains_from_the_root": lambda node, column: root.gain(column),
        "chose_lowest_gain": lambda node, column: -node.gain(column),
        "chose_by_ratio": lambda node, column: gain_ratio(node.values(column), node.labels),
        "chose_by_gini": lambda node, column: -gini_index(node.values(column), node.labels),
    }
    followed = (key for key, rule in rules.items() if all(_is_best(*split, rule) for split in splits))
    return next(followed, "not_highest_gain")


def expect_columns_reusable(root: Node, tree: Any) -> None:
    """Names the mistake of one list of unused columns that all branches share."""
    used = []
    for node in root.walk():
        if node.column is not None:
            used.append(node.column)
        elif sorted(used) == root.unused():
            gave_up = any(node.gain(column) > TIE for column in node.varying())
            expect(not gave_up, "columns_shared", node=node.place, actual=tree)
