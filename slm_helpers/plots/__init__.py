"""The course's pictures. They draw what a model has computed, and compute no model themselves."""

from .classes import plot_classes, plot_confusion, plot_regions
from .scores import plot_curve, plot_scores
from .style import PALETTE, class_colors, use_style
from .tree import plot_tree
