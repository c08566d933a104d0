"""What a tree's picture says: which nodes are shown, and the words and colours of each."""

import heapq
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..language import _
from .style import PALETTE, class_colors, tint

MAX_NODES = 400  # More could not be read, so no more are ever looked at.


@dataclass
class Card:
    """One box, with the label of the edge that leads into it."""

    title: str
    detail: str = ""
    edge: str = ""
    kind: str = "split"  # Or "leaf", or "more" where the view is cut short.
    fill: str = "#ffffff"
    border: str = "#7b8794"
    bar: list[tuple[float, str]] = field(default_factory=list)  # Each class's share and colour.
    weight: float = 0  # The share of the training rows that come here.
    on_path: bool = False
    removed: bool = False
    children: list["Card"] = field(default_factory=list)
    stand_in: "Card | None" = None  # Its form at another alpha, for which room is kept.


class TreeView:
    """A fitted tree as cards, with one row's path and the effect of pruning marked."""

    def __init__(self, model: Any, row: Any, pruned: Any, max_depth: int | None) -> None:
        self.model, self.tree, self.has_pruned = model, model.tree_, pruned is not None
        self.kept, self.is_leaf = _survivors(self.tree, (model if pruned is None else pruned).tree_)
        visits = {} if row is None else model.visits(row)
        self.shares = np.zeros(len(self.kept))
        self.shares[list(visits)] = list(visits.values())
        self.shares *= self.kept
        self.colors = class_colors(getattr(model, "classes_", []))
        self.remark = " ".join(model._remarks())
        self.steps = self._steps(np.inf if max_depth is None else max_depth)

    def cards(self, n_steps: int, compact: bool) -> Card:
        """The root's card, with the nodes of the first `n_steps` steps hanging from it."""
        shown = sorted(node for step in self.steps[:n_steps] for node in step)
        cards = {node: self._card(node, self.is_leaf[node], compact) for node in shown}
        for node in shown[1:]:
            cards[self.tree.parent[node]].children.append(cards[node])
        for node, card in cards.items():
            hidden = self.tree.n_children[node] - len(card.children)
            if hidden and card.children:
                title = _("{count:,} more").format(count=hidden)
                more = Card(title, kind="more", removed=card.children[0].removed)
                card.children.append(more)
            elif hidden and card.kind == "split":
                card.kind, card.detail = "more", _("continues")
            # Room for both forms keeps the tree still while a slider moves alpha.
            if self.has_pruned and self.tree.n_children[node]:
                card.stand_in = self._card(node, not self.is_leaf[node], compact)
        return cards[0]

    def _steps(self, max_depth: float) -> list[list[int]]:
        """Groups of sibling nodes in the order they earn a place: the path, then top down."""
        tree, steps = self.tree, list[list[int]]()
        waiting: list[tuple[tuple, list[int]]] = [((), [0])]
        while waiting and sum(map(len, steps)) < MAX_NODES:
            steps.append(heapq.heappop(waiting)[1])
            for node in steps[-1]:
                if not tree.n_children[node] or tree.depth[node] >= max_depth:
                    continue
                children = tree.children(node)
                order = np.lexsort((-tree.weight[children], -self.shares[children]))
                ranked = children[order[:MAX_NODES]].tolist()
                for group in [ranked[:3], *([child] for child in ranked[3:])]:
                    first = group[0]
                    rank = -self.shares[first], ~self.kept[first], tree.depth[first]
                    heapq.heappush(waiting, ((*rank, -tree.weight[first]), group))
        return steps

    def _card(self, node: int, as_leaf: bool, compact: bool) -> Card:
        tree, share = self.tree, self.shares[node]
        size = f"n = {_count(tree.weight[node])}"
        if not as_leaf:
            card = Card(self.model.columns_.names[tree.feature[node]], "" if compact else size)
            if not np.isnan(p := tree.p_value[node]):
                card.detail += "\n" * bool(card.detail)
                card.detail += "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        elif self.colors:
            shares = tree.value[node]
            label = self.model.classes_[shares.argmax()]
            color = self.colors[label]
            card = Card(str(label), kind="leaf", fill=tint(color, 0.1 + 0.15 * compact))
            card.border = color
            if not compact:
                counts = shares * tree.weight[node]
                part, whole = _count(counts.max()), _count(tree.weight[node])
                card.detail = _("{part} of {whole}").format(part=part, whole=whole)
                if len(counts) <= 4:
                    card.detail = " | ".join(map(_count, counts))
                parts = zip(shares, self.colors.values(), strict=True)
                card.bar = [part for part in parts if part[0] > 0]
        else:
            mean, low, high = tree.value[node, 0], tree.value.min(), tree.value.max()
            fill = tint(PALETTE[0], np.interp(mean, [low, high], [0.03, 0.4]))
            number = _mean(mean, high - low)
            title = number if compact else _("mean {number}").format(number=number)
            card = Card(title, "" if compact else size, kind="leaf", fill=fill, border=PALETTE[0])
        card.edge = self.model.branch_label(node) if node else ""
        if 0 < share < 1 - 1e-9:
            card.edge += f" ({share:.0%})" if share >= 0.01 else " (<1%)"
        card.weight = tree.weight[node] / tree.weight[0]
        card.on_path, card.removed = share > 0, not self.kept[node]
        return card


def _survivors(tree: Any, pruned: Any) -> tuple[np.ndarray, np.ndarray]:
    """For each node of `tree`: whether `pruned` still has it, and whether to draw it as a leaf."""
    kept = np.isin(tree.origin, pruned.origin)
    ours = np.flatnonzero(kept)[np.argsort(tree.origin[kept])]
    theirs = np.argsort(pruned.origin)
    if not (
        np.array_equal(tree.value[ours], pruned.value[theirs])
        and ((tree.feature[ours] == pruned.feature[theirs]) | pruned.is_leaf[theirs]).all()
    ):
        raise ValueError("pruned is not a part of this tree. Pass pruned=model.prune(alpha).")
    return kept, tree.is_leaf | np.isin(tree.origin, pruned.origin[pruned.is_leaf])


def _count(rows: float) -> str:
    """A number of rows, which gaps can make fractional."""
    return "<0.1" if 1e-9 < rows < 0.05 else f"{rows:.1f}".removesuffix(".0")


def _mean(mean: float, spread: float) -> str:
    """Four digits, or more if the whole part is longer or the means lie close together."""
    ratio = max(abs(mean), 100 * (abs(mean) / spread) if spread else 0, 1000)
    return f"{mean:.{min(int(np.log10(ratio)) + 1, 15)}g}".replace("-", "−")
