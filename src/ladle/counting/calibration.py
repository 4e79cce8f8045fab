"""Turns scores into probabilities, by a logistic regression on texts that the scores didn't see.

A rare code has too few texts for a curve of its own. So all codes share one, and each code may
shift and tilt it as far as its texts show.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.counting.scoring import Scores

# The shared slopes of `_signals`: where they begin, and which sign they may have. With the wrong
# sign, useless scores would seem to work, since leaving a text out moves its score away from it.
_USUAL_SLOPES = np.array([3.0, 0.5, 2.0, -1.0])
_SIGNS = (0, None), (0, None), (0, None), (None, 0)
# People disagree even on clear texts, so the curve levels off below 1.
_USUAL_CEILING, _CEILINGS = 0.96, (0.5, 0.99)
_PULLS = (
    0.1,
    300.0,
    1.0,
    10.0,
)  # the priors' precisions: of a slope, the ceiling, a shift and a tilt


class Calibration(NamedTuple):
    rates: Floats  # of each code among the texts that it was fitted on
    slopes: Floats
    ceiling: float
    shifts: Floats
    tilts: Floats

    def probabilities(self, scores: Scores) -> Floats:
        signal = _signals(scores, self.rates) @ self.slopes
        log_odds = scipy.special.logit(self.rates) + self.shifts + self.tilts * signal
        return np.asarray(self.ceiling * scipy.special.expit(log_odds))


def _signals(scores: Scores, rates: Floats) -> Floats:
    """Return texts x codes x signals. The last is the best score among the other codes."""
    regression = scores.regression
    ranked = np.sort(np.pad(regression, ((0, 0), (1, 0))), axis=1)
    rival = np.where(regression == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
    return np.stack([regression, regression / np.sqrt(rates * (1 - rates)), scores.cue, rival], -1)


def calibrated(
    scores: Scores, has_code: NDArray[np.bool_], is_used: NDArray[np.bool_]
) -> Calibration:
    """Fit the cells of texts x codes that are marked as used."""
    n_slopes, n_codes = len(_SIGNS), has_code.shape[1]
    rates = ((has_code & is_used).sum(axis=0) + 0.5) / (is_used.sum(axis=0) + 1)
    signals, offsets = _signals(scores, rates), scipy.special.logit(rates)
    start = np.concatenate(
        [_USUAL_SLOPES, [0, _USUAL_CEILING], np.zeros(n_codes), np.ones(n_codes)]
    )
    pulls = np.repeat(_PULLS, [n_slopes + 1, 1, n_codes, n_codes])

    def parts(values: Floats) -> tuple[Floats, float, Floats, Floats]:
        slopes, (shift, ceiling), shifts, tilts = np.split(
            values, np.cumsum([n_slopes, 2, n_codes])
        )
        return slopes, ceiling, shift + shifts, tilts

    def loss(values: Floats) -> tuple[float, Floats]:
        slopes, ceiling, shifts, tilts = parts(values)
        signal = signals @ slopes
        curve = scipy.special.expit((offsets + shifts + tilts * signal).clip(-50, 50))
        chances = np.where(has_code, ceiling * curve, 1 - ceiling * curve)  # of what people said
        by_log = (
            np.where(has_code, -1, 1 / chances - 1) * is_used
        )  # the loss by the log probability
        by_odds = by_log * (1 - curve)
        gradient: list[Any] = [
            np.tensordot(by_odds * tilts, signals, 2),
            [by_odds.sum(), by_log.sum() / ceiling],
            by_odds.sum(axis=0),
            (by_odds * signal).sum(axis=0),
        ]
        penalty = pulls @ (values - start) ** 2 / 2
        return penalty - np.log(chances[is_used]).sum(), np.concatenate(gradient) + pulls * (
            values - start
        )

    bounds = [*_SIGNS, (None, None), _CEILINGS, *[(None, None)] * n_codes, *[(0, None)] * n_codes]
    return Calibration(
        rates, *parts(scipy.optimize.minimize(loss, start, jac=True, bounds=bounds).x)
    )
