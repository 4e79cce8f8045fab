"""Gives every text a probability for each code."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Integers
from ladle.corpus.coding import UNJUDGED, YES
from ladle.counting.calibration import Calibration, calibrated
from ladle.counting.features import TextFeatures, features_at, features_in_pieces
from ladle.counting.sample import sample_of
from ladle.counting.scoring import Scorer, Scores, learned
from ladle.locales import say
from ladle.model import Model
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity

APPLIES_FROM = 0.35  # about half of the usual F1, which is where a cut gives the best F1
MOST_TEACHING = 2000  # coded texts, since the time to learn grows with the cube of their number
_FEWEST_JUDGED = 30  # texts; with fewer, a code learns from all coded texts, and not only sampled
_DECIMALS = 6  # of a probability, which hides a maths library's last bits


@dataclass(frozen=True)
class Predictor:
    scorer: Scorer
    calibration: Calibration
    taught_by: Integers  # documents
    held_out: Floats  # their probabilities, each from the codes of the others
    is_known: NDArray[np.bool_]  # for each code, whether any text was judged for it

    def probabilities(self, features: TextFeatures) -> Floats:
        return _probabilities(self.calibration, self.scorer.scores(features), self.is_known)


def _probabilities(calibration: Calibration, scores: Scores, is_known: NDArray[np.bool_]) -> Floats:
    return (
        np.maximum(calibration.probabilities(scores).round(_DECIMALS), 10.0**-_DECIMALS) * is_known
    )


def predictor_of(model: Model) -> Predictor:
    return model.cached_with_codes(_predictor)


@activity("Learning the codes")
def _predictor(model: Model) -> Predictor:
    assert model.coding
    is_sampled = sample_of(model).weights > 0
    # Where there are too many, sampled texts go first. The choice never looks at their codes.
    shuffled = np.random.default_rng(0).permutation(len(model.coding.rows))
    chosen = np.sort(
        shuffled[np.argsort(~sample_of(model).is_sampled[shuffled], kind="stable")][:MOST_TEACHING]
    )
    rows, marks, is_sampled = (
        model.coding.rows[chosen],
        model.coding.marks[chosen],
        is_sampled[chosen],
    )
    is_judged = marks != UNJUDGED
    is_known = is_judged.any(axis=0)
    # A code that was just added is rare in the earlier texts, or it would have come sooner.
    is_judged |= is_judged.sum(axis=0) < _FEWEST_JUDGED
    scorer, held_out = learned(features_at(model, rows), marks == YES, is_judged)
    is_used = np.where(is_sampled.sum(axis=0) < _FEWEST_JUDGED, is_judged, is_sampled)
    calibration = calibrated(held_out, marks == YES, is_used)
    return Predictor(
        scorer, calibration, rows, _probabilities(calibration, held_out, is_known), is_known
    )


def own_probabilities(model: Model) -> NDArray[np.float32]:
    """Return documents x codes. No document's probabilities come from its own codes."""
    return model.cached_with_codes(_own_probabilities)


@activity("Coding the other texts")
def _own_probabilities(model: Model) -> NDArray[np.float32]:
    predictor, n_documents = predictor_of(model), len(model.require_documents().corpus)
    n_codes = len(predictor.is_known)
    require_memory(4 * n_documents * n_codes, say("The table of codes"), say("Use fewer codes."))
    table = np.empty((n_documents, n_codes), np.float32, order="F")
    for rows, features in features_in_pieces(model):
        table[rows] = predictor.probabilities(features)
    table[predictor.taught_by] = predictor.held_out
    return table
