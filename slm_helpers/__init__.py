"""Helpers for a course on k-nearest neighbours and decision trees."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .bayes import NaiveBayesClassifier
from .datasets import load
from .distances import minkowski
from .evaluation import alpha_curve, compare, k_curve, paired_interval
from .information import conditional_entropy, entropy, gain_ratio, gini, information_gain
from .kdtree import KDTree
from .knn import KNNClassifier, KNNRegressor
from .language import set_language
from .tables.reading import read_table
from .tables.screening import audit_columns, choose_target, read_new_rows, to_features
from .tables.workbooks import save_table
from .trees import (
    C45Classifier,
    CARTClassifier,
    CARTRegressor,
    CTreeClassifier,
    CTreeRegressor,
    ID3Classifier,
    estimated_errors,
)
from .tuning import Tuned, deal_folds, risk_rules

if TYPE_CHECKING:
    from .plots import (
        PALETTE,
        class_colors,
        plot_classes,
        plot_confusion,
        plot_curve,
        plot_regions,
        plot_scores,
        plot_tree,
        use_style,
    )
    from .teaching import Checks, explore, start_afresh

__all__ = [
    "load",
    "read_table",
    "choose_target",
    "audit_columns",
    "to_features",
    "read_new_rows",
    "save_table",
    "minkowski",
    "KDTree",
    "KNNClassifier",
    "KNNRegressor",
    "entropy",
    "gini",
    "conditional_entropy",
    "information_gain",
    "gain_ratio",
    "ID3Classifier",
    "C45Classifier",
    "estimated_errors",
    "CARTClassifier",
    "CARTRegressor",
    "CTreeClassifier",
    "CTreeRegressor",
    "NaiveBayesClassifier",
    "k_curve",
    "alpha_curve",
    "compare",
    "paired_interval",
    "deal_folds",
    "Tuned",
    "risk_rules",
    "use_style",
    "PALETTE",
    "class_colors",
    "plot_classes",
    "plot_regions",
    "plot_confusion",
    "plot_curve",
    "plot_scores",
    "plot_tree",
    "explore",
    "start_afresh",
    "Checks",
    "set_language",
]


def __getattr__(name: str) -> Any:
    """Load plots and sliders on first use, so that models need neither matplotlib nor IPython."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    package = ".teaching" if name in ("Checks", "explore", "start_afresh") else ".plots"
    return getattr(import_module(package, __name__), name)


def __dir__() -> list[str]:
    return __all__
