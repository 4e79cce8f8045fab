"""What makes topics read as a summary: the themes above them, and the names that they are given."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

from ladle.core.tree import Group, Tree

Source = Literal["phrases", "language model", "typed"]  # a later one takes an earlier one's place
SUGGESTED: tuple[Source, ...] = "language model", "phrases"
POOR_FIT_BELOW = 0.1


@dataclass(frozen=True)
class Label:
    """The name of a topic or theme. Typed names of topics are in `Model.names`."""

    topics: Group
    source: Source
    name: str
    description: str = ""
    author: str = ""  # the language model, if the user named it
    fit: float | None = None  # see outline/name_fit.py

    @property
    def fits_poorly(self) -> bool:
        return self.fit is not None and self.fit < POOR_FIT_BELOW


@dataclass(frozen=True)
class Outline:
    """A model of release 0.1.0 has none of this. Its tree is built when it is first needed."""

    tree: Tree | None = None
    n_themes: int = 0  # the level that is shown first
    labels: tuple[Label, ...] = ()
    is_kept: bool = False  # the user has worked on the themes, so later runs leave the tree alone
    n_moves: int = 0  # of a topic to another theme
    read_as: int | None = None  # the model is read as this many themes; see coarser.py

    def is_valid(self, n_topics: int) -> bool:
        if self.tree is None:
            return self == NO_OUTLINE
        topics = {*range(n_topics)}
        return (
            len(self.tree.order) == n_topics
            and self.tree.is_valid()
            and {self.n_themes - 1, (self.read_as or 1) - 1} <= topics
            and all(topics.issuperset(each.topics) and each.name for each in self.labels)
            and all(0 <= (each.fit or 0) <= 1 for each in self.labels)
        )

    @cached_property
    def _by_topics(self) -> dict[tuple[Group, Source], Label]:
        return {(label.topics, label.source): label for label in self.labels}

    def label(self, topics: Group, sources: Iterable[Source] = SUGGESTED) -> Label | None:
        """Return the label from the first of the sources that gave one."""
        return next(filter(None, (self._by_topics.get((topics, each)) for each in sources)), None)

    def with_labels(self, labels: Iterable[Label]) -> Self:
        """Add or replace labels. One with a blank name only removes."""
        merged = self._by_topics | {(label.topics, label.source): label for label in labels}
        return replace(self, labels=tuple(label for label in merged.values() if label.name))

    def regrouped(self, tree: Tree, n_themes: int, new_members: Callable[[Label], Group]) -> Self:
        """Return it with another tree. A label stays if its new members are a branch of that."""
        known = {*tree.branches(), *tree.cut(len(tree.order))}
        # Where two labels come to have the same members, the wider one stays.
        labels = [
            replace(label, topics=members)
            for label in sorted(self.labels, key=lambda label: len(label.topics))
            if (members := new_members(label)) in known
        ]
        return replace(self, tree=tree, n_themes=n_themes, labels=()).with_labels(labels)


NO_OUTLINE = Outline()
