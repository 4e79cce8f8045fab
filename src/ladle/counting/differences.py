"""Tests whether codes' shares differ with a column, corrected by the sample as the counts are.

The regression of the probabilities on all texts is added to that of their errors on the sample.
Without controls, a difference is therefore that of the two groups' counts.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.corpus.coding import UNJUDGED
from ladle.counting import wording
from ladle.counting.counts import design_of, evidence_at
from ladle.counting.estimates import Evidence
from ladle.counting.features import counted_documents
from ladle.counting.sample import FEWEST_SAMPLED, MOST_MISSED
from ladle.errors import LadleError
from ladle.evaluate.clusters import too_coarse_caution
from ladle.evaluate.effects import FEWEST_CLUSTERS, Regression, regression_for, tested
from ladle.evaluate.findings import Effects
from ladle.evaluate.regression import Design, Estimates
from ladle.locales import Message, listed, say, together
from ladle.model import Model
from ladle.options.groups import Question
from ladle.runtime.progress import activity


@activity("Comparing groups")
def effects(model: Model, question: Question) -> Effects:
    model.require_documents()
    if not model.has_codes:
        raise LadleError(together([say("No text has codes yet."), wording.HOW_TO_SAMPLE]))
    asked, names = regression_for(model, question, counted_documents(model)), model.code_names()
    values, errors, freedom = np.full((3, len(asked.contrasts), len(names)), np.nan)
    for codes, evidence in _by_sample(model, asked):
        if found := _estimates(asked, evidence):
            values[:, codes], errors[:, codes] = found.values, found.errors
            freedom[:, codes] = found.freedom[:, None]
    if np.isnan(errors).all():
        too_few = say(
            "Differences in codes need at least {n} coded texts from each group, drawn at random "
            "from all of its texts.",
            n=FEWEST_SAMPLED,
        )
        raise LadleError(together([too_few, wording.HOW_TO_SAMPLE]))
    assumed = say(
        "The 95% intervals allow for the predictor's errors, and treat the {clusters:,} {units} as "
        "independent.",
        clusters=asked.n_clusters,
        units=asked.clusters.units,
    )
    description = [
        _what_is_estimated(asked),
        asked.description,
        wording.basis(design_of(model)),
        assumed,
    ]
    outcomes = pd.DataFrame({"code": names, "name": names})
    return tested(
        asked,
        outcomes,
        Estimates(values, errors, freedom),
        together(description),
        _cautions(asked, errors),
    )


def _by_sample(model: Model, asked: Regression) -> list[tuple[list[int], list[Evidence]]]:
    """Gather the codes that have the same sample, since they share their regressions."""
    found: dict[bytes, tuple[list[int], list[Evidence]]] = {}
    for code, evidence in enumerate(evidence_at(model, asked.rows)):
        if (evidence.marks != UNJUDGED).all():  # nothing is left to predict
            evidence = evidence._replace(
                probabilities=np.zeros(len(asked.rows)), weights=np.ones(len(asked.rows))
            )
        elif np.mean(~evidence.could_be_drawn) > MOST_MISSED:
            continue
        codes, shared = found.setdefault(np.packbits(evidence.weights > 0).tobytes(), ([], []))
        codes.append(code)
        shared.append(evidence)
    return list(found.values())


def _estimates(asked: Regression, evidence: list[Evidence]) -> Estimates | None:
    rows = np.flatnonzero(evidence[0].weights)
    units = np.unique(asked.units[rows], return_inverse=True)[1]
    if len(rows) < FEWEST_SAMPLED or units.max() + 1 < FEWEST_CLUSTERS:
        return None
    design = Design(asked.table[rows], asked.weights[rows] * evidence[0].weights[rows])
    is_tested = design.can_estimate(asked.contrasts) & _has_enough(asked, rows)
    if not is_tested.any():
        return None
    contrasts = asked.contrasts[is_tested]
    misses = np.column_stack([own.marks[rows] - own.probabilities[rows] for own in evidence])
    # A small group may have no text with a rare code, and would then seem to be known exactly.
    least = design.unit_errors(contrasts)[:, None] * misses.std(axis=0)
    correction = design.jackknife([misses], contrasts, units)
    blocks = (own.probabilities[:, None].copy() for own in evidence)
    predicted = asked.design.jackknife(blocks, contrasts, asked.units)
    values, errors = np.full((2, len(is_tested), len(evidence)), np.nan)
    values[is_tested] = predicted.values + correction.values
    errors[is_tested] = np.hypot(predicted.errors, np.maximum(correction.errors, least))
    freedom = np.full(len(is_tested), np.nan)
    freedom[is_tested] = np.minimum(predicted.freedom, correction.freedom)
    return Estimates(values, errors, freedom)


def _has_enough(asked: Regression, rows: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Mark the terms for which the sample has enough texts, in their group and in the reference."""
    if asked.terms.reference is None:
        return np.ones(len(asked.contrasts), bool)
    is_in = asked.terms.columns[rows] != 0
    return np.asarray(np.minimum(is_in.sum(axis=0), np.sum(~is_in.any(axis=1))) >= FEWEST_SAMPLED)


def _cautions(asked: Regression, errors: Floats) -> list[Message]:
    found = []
    if asked.clusters.too_coarse:
        found.append(too_coarse_caution(asked.clusters.too_coarse, asked.by.name))
    if untested := [
        term for term, own in zip(asked.terms.labels, errors, strict=True) if np.isnan(own).all()
    ]:
        found.append(
            say(
                "The sample has too few texts to test these: {groups}.", groups=listed(untested, 10)
            )
        )
    return found


def _what_is_estimated(asked: Regression) -> Message:
    if (reference := asked.terms.reference) is not None:
        return say(
            "Each estimate is the share of texts that have a code in one group of {by}, minus "
            "that share in {reference}.",
            by=asked.by.name,
            reference=reference,
        )
    return say(
        "Each estimate is the change in the share of texts that have a code, for {step} of {by}.",
        step=asked.terms.step,
        by=asked.by.name,
    )
