"""The kinds of problem, in the order of the chapters.

Each `draw` makes a random table and has the helpers solve it. It returns None, and is called
again, if a choice is close or if the solution is of another shape than every other student's.
"""

from tools.worksheets.kinds import bayes, gain, gini, id3, kdtree, knn, pruning, stump

KINDS = {
    "knn": knn.draw,
    "kdtree": kdtree.draw,
    "gain": gain.draw,
    "id3": id3.draw,
    "pruning": pruning.draw,
    "gini": gini.draw,
    "stump": stump.draw,
    "bayes": bayes.draw,
}
