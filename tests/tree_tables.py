"""Tables and models that the tests of trees share."""

import numpy as np
import pandas as pd
import pytest

from slm_helpers import C45Classifier, CARTClassifier, CTreeClassifier, ID3Classifier, load

LOANS = load("loans").iloc[:, :-1], load("loans")["approved"]
EAGER = [
    ID3Classifier(),
    ID3Classifier("gain_ratio"),
    C45Classifier(None, 1),
    CARTClassifier(),
    CARTClassifier("entropy"),
    CTreeClassifier(0, min_samples_split=2, min_samples_leaf=1),
]
each_classifier = pytest.mark.parametrize("model", EAGER, ids=repr)


def column(*values):
    return [[value] for value in values]


def random_table(seed, n=60, gaps=0.15, n_classes=3):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "many": rng.integers(0, 1000, n) / 8,
            "few": rng.integers(0, 4, n) * 1.0,
            "letter": rng.choice(list("pqrst"), n),
            "flag": rng.choice(["no", "yes"], n),
        }
    )
    signal = (X["many"] > 50) + X["few"] // 2 + X["letter"].isin(["p", "s"])
    y = np.where(rng.random(n) < 0.7, signal, rng.integers(0, 4, n)).astype(int) % n_classes
    return X.mask(rng.random(X.shape) < gaps), y
