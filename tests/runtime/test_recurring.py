"""What the template answers in advance is what the libraries would have said."""

import subprocess
import sys

PROGRAM = """
import numpy as np, pandas as pd, sys
from sklearn.tree import DecisionTreeClassifier as Tree
from grader.runtime.recurring import answer_in_advance

if sys.argv[1:]:
    answer_in_advance()

class Own(Tree):
    def __init__(self, extra=1):
        super().__init__()
        self.extra = extra

frame = pd.DataFrame({"a": [0, 1], "b": [1, 1]})
for X in (frame, frame.to_numpy(), frame.to_numpy().tolist(), [[np.inf, 0], [0, 0]], [0, 1]):
    for tree in (Tree(), Tree(max_depth=-1), Own()):
        try:
            print(tree.fit(X, pd.Series([0, 1])).predict(X), getattr(tree, "feature_names_in_", None))
        except ValueError as error:
            print(error)
        print(tree.get_params())
"""


def test_fits_and_refusals_are_the_same():
    runs = [
        subprocess.Popen([sys.executable, "-c", PROGRAM, *how], stdout=subprocess.PIPE, text=True)
        for how in ([], ["in advance"])
    ]
    plain, in_advance = (run.communicate()[0] for run in runs)
    assert plain == in_advance
    assert "['a' 'b']" in plain and "max_depth' parameter" in plain and "infinity" in plain
