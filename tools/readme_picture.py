"""Draw the README's picture with the course's own helpers: python -m tools.readme_picture"""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

from slm_helpers import CTreeClassifier, KNNClassifier, load, plot_regions, plot_tree, use_style
from slm_helpers.language import LANGUAGES, _, set_language
from tools import course


def draw(path: Path) -> None:
    iris = load("iris")
    X, y = iris[["petal_length", "petal_width"]], iris["species"]
    figure = plt.figure(figsize=(10, 3.8))
    halves: Any = figure.subfigures(1, 2, width_ratios=[6, 5])
    left, right = (half.subplots() for half in halves)
    plot_regions(KNNClassifier().fit(X, y), X, y, resolution=400, ax=left)
    left.set(xlabel=_("petal length (cm)"), ylabel=_("petal width (cm)"))
    left.set_title(_("Five neighbours vote"))
    right.set_title(_("A tree asks questions"))
    plot_tree(CTreeClassifier(max_depth=2).fit(X, y), row=[4.5, 1.4], ax=right)
    figure.savefig(path, dpi=130)


def main() -> None:
    use_style()
    for language in LANGUAGES:
        set_language(language)
        draw(course.translation(course.ROOT, course.ROOT / course.PICTURE, language))


if __name__ == "__main__":
    main()
