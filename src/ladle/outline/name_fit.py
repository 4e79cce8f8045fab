"""Checks a name against the texts that it stands for."""

from collections.abc import Mapping
from itertools import chain

import numpy as np

from ladle.core.tree import Group
from ladle.model import Model
from ladle.outline.excerpts import Kind, classified, excerpts_of
from ladle.outline.phrases import BETWEEN_PHRASES
from ladle.text.cutting import segments_as_spelled

_STEM = 5  # letters, so that "friendliness" finds "friendly"
_TELLING_FROM = 1.5  # times as often as the other texts, that the group's must hold a word


class NameChecker:
    def __init__(self, model: Model) -> None:
        self._model, self._excerpts = model, excerpts_of(model)
        self._stems = self._excerpts.spellings.map(lambda word: word[:_STEM])

    def fits(self, names: Mapping[Group, str]) -> dict[Group, float]:
        """Return the share of each group's texts that hold a telling word of its name."""
        assert self._model.steps
        parts, analysed = [], dict[str, str | None]()
        for group, name in names.items():
            for phrase in name.split(BETWEEN_PHRASES):
                segments, found = segments_as_spelled(phrase, self._model.steps.rules)
                parts.append((group, segments))
                analysed |= found
        spellings = chain.from_iterable(own for _, own in parts)
        words, kinds = classified(spellings, analysed, self._model)
        stems, first = {group: set[str]() for group in names}, 0
        for group, segments in parts:
            own = np.arange(first, first := first + len(segments))
            # Function words count only in a phrase that has no others, such as "Nothing".
            is_content = np.isin(kinds[own], (Kind.OTHER, Kind.CONTENT))
            is_word = is_content if is_content.any() else kinds[own] > Kind.MARK
            stems[group].update(words[place][:_STEM] for place in own[is_word])
        return {group: self._fit(group, own) for group, own in stems.items()}

    def _fit(self, group: Group, stems: set[str]) -> float:
        excerpts, own = self._excerpts, self._excerpts.of(group)
        inside, outside = excerpts.use(group)
        is_telling = self._stems.isin(stems) & (inside >= _TELLING_FROM * outside)
        weights = excerpts.weights[own]
        held = weights @ (excerpts.has_words[own] @ is_telling)
        return round(float(held / max(weights.sum(), 1e-9)), 3)
