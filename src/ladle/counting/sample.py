"""Draws rows to code, and decides which coded rows measure each code.

Rows are drawn from all texts, coded or not. One that is coded already then counts with no more
work, and whatever else people chose to code can't bias the sample.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.random_keys import random_key
from ladle.core.tallies import Floats, Integers
from ladle.corpus.coding import UNJUDGED, Coding, Draw
from ladle.counting.features import counted_documents
from ladle.model import Model

FEWEST_SAMPLED = 10  # texts, for a correction and a margin
MOST_MISSED = 0.02  # of a sample that may be skipped, and of a base that may lie outside any sample
_SHORTEST_STRETCH = 30  # in the middle of a draw; a shorter one may be of rows that people chose


class Sample(NamedTuple):
    weights: Floats  # coded rows x codes: how many texts each stands for; 0 if it only teaches
    strata: Integers  # of the documents; those of one stratum had the same chance to be drawn

    @property
    def is_sampled(self) -> NDArray[np.bool_]:
        """Mark the coded rows that measure any code."""
        return np.asarray(self.weights.any(axis=1))


def sample_of(model: Model) -> Sample:
    return model.cached_with_codes(_sample)


def _sample(model: Model) -> Sample:
    coding, is_counted = model.coding or Coding(), counted_documents(model)
    is_judged = (coding.marks != UNJUDGED) & is_counted[coding.rows, None]
    measures = np.zeros_like(is_judged)
    for draw in coding.draws:
        for code, judged in enumerate((coding.marks_at(draw.rows) != UNJUDGED).T):
            rows = draw.rows[judged if draw.is_claimed else _unbroken_stretch(judged)]
            measures[np.searchsorted(coding.rows, rows), code] = True
    strata = _strata(coding, len(is_counted))
    weights, sizes = np.zeros(is_judged.shape), np.bincount(strata, is_counted)
    for stratum, size in enumerate(sizes):
        own = is_judged & (strata[coding.rows] == stratum)[:, None]
        own &= measures | (own.sum(axis=0) == size)  # all of them are a sample too
        weights += own * size / np.maximum(1, own.sum(axis=0))
    return Sample(weights, strata)


def _strata(coding: Coding, n_documents: int) -> Integers:
    strata = np.zeros(n_documents, np.int64)
    for draw in coding.draws:
        if not (frame := np.pad(draw.frame, (0, n_documents - len(draw.frame)))).all():
            strata = pd.factorize(2 * strata + frame)[0]
    return strata


def _unbroken_stretch(is_judged: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Mark the judged rows in the longest stretch of a draw that has hardly any gap.

    People skip the rows that are hard or that fit no code. What remains is then not random.
    """
    credit = np.cumsum([0, *np.where(is_judged, 1, 1 - round(1 / MOST_MISSED))])
    starts = np.searchsorted(-np.minimum.accumulate(credit), -credit)
    lengths = np.arange(len(credit)) - starts
    end = int(np.where((starts == 0) | (lengths >= _SHORTEST_STRETCH), lengths, 0).argmax())
    places = np.arange(len(is_judged))
    return np.asarray(is_judged & (starts[end] <= places) & (places < end))


def skipped_rows(model: Model) -> Integers:
    """Return the drawn rows without codes that keep coded ones from measuring."""
    coding, found = model.coding or Coding(), [np.empty(0, np.int64)]
    sampled = coding.rows[sample_of(model).is_sampled]
    for draw in coding.draws:
        is_coded = np.isin(draw.rows, coding.rows)
        idle = np.flatnonzero(is_coded & ~np.isin(draw.rows, sampled))
        if len(idle) and _is_begun(draw, coding):
            found.append(draw.rows[: idle[-1]][~is_coded[: idle[-1]]])
    return np.concatenate(found)


def _is_begun(draw: Draw, coding: Coding) -> bool:
    return int(np.isin(draw.rows, coding.rows).sum()) > draw.n_coded_before


def open_rows(model: Model, only_begun: bool) -> Integers:
    """Return the uncoded rows of the draws from today's texts, in the order of drawing."""
    coding = model.coding or Coding()
    draws = [d for d in _current_draws(model) if _is_begun(d, coding) or not only_begun]
    rows = pd.unique(replace(coding, draws=tuple(draws)).drawn_rows())
    return np.asarray(rows[~np.isin(rows, coding.rows)])


def _current_draws(model: Model) -> list[Draw]:
    draws, n_documents = (model.coding or Coding()).draws, len(counted_documents(model))
    return [draw for draw in draws if draw.frame.sum() == n_documents]


def drawn(model: Model, n: int, seed: int) -> tuple[Model, Integers]:
    """Return the model with a further draw, and up to `n` rows to code.

    The rest of a draw that people have begun comes first. One that nobody has begun is left to
    whoever has it, unless too little else is left.
    """
    coding, is_counted = model.coding or Coding(), counted_documents(model)
    rows = open_rows(model, only_begun=True)[:n]
    is_free = is_counted.copy()
    is_free[replace(coding, draws=tuple(_current_draws(model))).drawn_rows()] = False
    is_free[np.intersect1d(coding.drawn_rows(), coding.rows)] = False
    # Texts that came after earlier draws go first, until as large a part of them is drawn.
    strata, candidates = _strata(coding, len(is_counted)), np.flatnonzero(is_free)
    left = np.bincount(strata, is_free) / np.maximum(1, np.bincount(strata, is_counted))
    random = np.random.default_rng(random_key(seed, f"sample {len(coding.draws)}") % 2**64)
    order = candidates[np.argsort(-random.uniform(0, left[strata[candidates]]), kind="stable")]
    is_whole = np.isin(order, coding.rows[(coding.marks != UNJUDGED).all(axis=1)])
    if len(wanted := np.flatnonzero(~is_whole)[: n - len(rows)]):
        new = order[: wanted[-1] + 1]
        draw = Draw(new, np.ones(len(is_counted), bool), int(np.isin(new, coding.rows).sum()))
        model = model.with_coding(replace(coding, draws=(*coding.draws, draw), is_edited=True))
    return model, pd.unique(
        np.concatenate([rows, order[wanted], open_rows(model, only_begun=False)])
    )[:n]
