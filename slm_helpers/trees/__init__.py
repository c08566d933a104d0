"""Decision trees. Each algorithm has its file: id3.py, c45.py, cart.py and ctree.py."""

from .c45 import C45Classifier, estimated_errors
from .cart import CARTClassifier, CARTRegressor
from .ctree import CTreeClassifier, CTreeRegressor
from .id3 import ID3Classifier
