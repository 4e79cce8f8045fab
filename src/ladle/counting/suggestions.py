"""The codes that each text gets: people's where they judged it, and else the predictor's."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Integers
from ladle.corpus import Corpus
from ladle.corpus.coding import UNJUDGED
from ladle.counting.features import counted_documents
from ladle.counting.predictor import APPLIES_FROM, own_probabilities
from ladle.model import Model
from ladle.storage.sheets import Columns


class Suggestions(NamedTuple):
    """A probability of 1 is a person's."""

    names: Sequence[str]
    probabilities: Floats  # texts x codes; all 0 for a blank text
    is_coded: NDArray[np.bool_]

    @classmethod
    def predicted(
        cls, names: Sequence[str], probabilities: NDArray[Any], has_text: NDArray[np.bool_]
    ) -> "Suggestions":
        shown = probabilities.astype(float) * has_text[:, None]
        return cls(names, shown, np.zeros(len(shown), bool))

    def likeliest(self) -> NDArray[np.object_]:
        best = np.where(self.probabilities.any(axis=1), self.probabilities.argmax(axis=1), -1)
        return np.asarray(np.array([*self.names, None], object)[best])

    def lists(self) -> tuple[list[list[str]], list[list[float]]]:
        """Return the codes that apply to each text, likeliest first, and their probabilities."""
        rows, codes = np.nonzero(self.probabilities >= APPLIES_FROM)
        values = self.probabilities[rows, codes]
        order = np.lexsort((-values, rows))
        labels: list[list[str]] = [[] for _ in self.is_coded]
        probabilities: list[list[float]] = [[] for _ in self.is_coded]
        for row, code, value in zip(
            *(own[order].tolist() for own in (rows, codes, values)), strict=True
        ):
            labels[row].append(self.names[code])
            probabilities[row].append(round(value, 2))
        return labels, probabilities

    def frame(self, corpus: Corpus) -> pd.DataFrame:
        best, (labels, probabilities) = self.probabilities.max(axis=1), self.lists()
        return pd.DataFrame(
            {
                "id": corpus.ids,
                "label": self.likeliest(),
                "share": np.where(best > 0, best.round(6), np.nan),
                "labels": pd.Series(labels, dtype=object),
                "probabilities": pd.Series(probabilities, dtype=object),
                "is_coded": self.is_coded,
            }
        )

    def columns(self) -> Columns:
        """Return the last columns of a table of documents."""
        labels, probabilities = self.lists()
        return {
            "suggested": self.likeliest(),
            "suggested_codes": list(map("; ".join, labels)),
            "code_probabilities": [
                "; ".join(f"{value:.2f}" for value in own) for own in probabilities
            ],
            "is_coded": self.is_coded,
        }


def of_own_documents(model: Model, rows: Integers) -> Suggestions:
    assert model.coding
    marks = model.coding.marks_at(rows)
    found = Suggestions.predicted(
        model.code_names(), own_probabilities(model)[rows], counted_documents(model)[rows]
    )
    is_judged = marks != UNJUDGED
    return Suggestions(
        found.names, np.where(is_judged, marks, found.probabilities), is_judged.any(axis=1)
    )
