"""ID3, the book's algorithms 5.2 and 5.3: ask the question that tells most about the class.

`fit`, inherited from model.py, is chapter 6's `grow`. It sees to steps 1 and 4, and calls `_choose`
for steps 2 and 3. To be quick, it hands over a `level`, many nodes of one depth at once, so each
array in `_choose` is a table with a row for each node and a column for each feature.
"""

from dataclasses import KW_ONLY, dataclass

from ..engine.cuts import branch_each, fall_in_entropy
from ..engine.level import Choice, Level
from ..information import ROUNDING
from ..inputs import check_choice, check_number
from .candidates import ShowsCandidates
from .model import TakesWeights, TreeClassifier
from .weights import ClassWeight


@dataclass(repr=False, eq=False)  # Writes `__init__` from the parameters below the docstring.
class ID3Classifier(TakesWeights, ShowsCandidates, TreeClassifier):
    """The book's algorithm 5.2: split on the largest information gain, a branch per category.

    `criterion="gain_ratio"` gives the book's C4.5, algorithm 5.3. A node is a leaf if its best
    score is below `epsilon`, or if no gain is positive. A numeric column is cut in two, at the
    midpoint with the largest gain. `max_depth` limits the questions on a path, and `alpha` is the
    price of a leaf in pruning (chapter 7). For the weights of chapter 15, see `fit`.

    >>> from slm_helpers import load
    >>> loans = load("loans")
    >>> ID3Classifier().fit(loans.drop(columns="approved"), loans["approved"]).rules()
    IF house = no AND job = no THEN no (6 of 6 rows)
    IF house = no AND job = yes THEN yes (3 of 3 rows)
    IF house = yes THEN yes (6 of 6 rows)
    """

    criterion: str = "gain"
    epsilon: float = 0
    _keywords: KW_ONLY  # The parameters below are given by name.
    max_depth: int | None = None
    alpha: float = 0
    class_weight: ClassWeight = None
    min_weight_fraction_leaf: float = 0

    def _choose(self, level: Level) -> Choice:
        """Ask about the feature with the largest gain, or gain ratio, if that is large enough."""
        # Step 2. Each feature offers one split: a branch for each category, or its best threshold.
        splits = level.best_splits(
            fall_in_entropy,  # The information gain, by which a split is judged.
            categories=branch_each,
            min_weight_fraction=self.min_weight_fraction_leaf,
        )
        gain = splits.gain  # g(D, A) = H(D) - H(D|A)
        split_information = splits.split_information  # H_A(D), the entropy of the branches' sizes
        score = gain / split_information if self.criterion == "gain_ratio" else gain
        # Step 3. A gain of 0 can come out as 1e-16, so both comparisons allow for rounding.
        allowed = (gain > ROUNDING) & (score > self.epsilon - ROUNDING)
        # If no feature is allowed, the node is a leaf. The keywords become columns of `candidates`.
        return splits.take_best(score, allowed, gain=gain, split_information=split_information)

    def _check_parameters(self) -> None:
        check_choice("criterion", self.criterion, ("gain", "gain_ratio"))
        check_number("epsilon", self.epsilon, 0)
