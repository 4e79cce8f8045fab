"""How topics' shares differ with one column of the metadata, with others held equal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Integers
from ladle.corpus.variables import Variable, column_of, variable_of, weights_of
from ladle.errors import LadleError
from ladle.evaluate.clusters import Clusters, clusters_for, too_coarse_caution
from ladle.evaluate.findings import Effects
from ladle.evaluate.groups import compared_column, default_reference, spelled
from ladle.evaluate.regression import (
    Design,
    Estimates,
    curve,
    q_values_of,
    shares_in_blocks,
    which_mixes,
)
from ladle.evaluate.topics import names
from ladle.locales import NOTHING, Message, listed, say, together
from ladle.model import Model
from ladle.options.groups import Question
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity

MOST_COLUMNS = 1000  # of the regression: levels, lines and bends
FEWEST_CLUSTERS = 3  # a jackknife over fewer gives no usable error
FEW_CLUSTERS = 5  # a group with fewer gets a caution
_FEW_CODES = 12  # whole numbers in a control that are levels, if each has two clusters on average
_MOST_CODES = 200  # the same, if each has five
_UNITS = {"year": 1.0, "month": 12.0, "day": 365.25}  # in a year


class Terms(NamedTuple):
    labels: list[str]
    columns: Floats
    reference: str | None = None
    unit: str | None = None

    @property
    def step(self) -> Message:
        """What a slope is for."""
        steps = {"day": say("each day"), "month": say("each month"), "year": say("each year")}
        return steps.get(self.unit or "", say("each unit"))


class Regression(NamedTuple):
    """A question as a regression, whatever is to be explained."""

    question: Question
    rows: Integers  # the documents that it uses
    by: Variable
    terms: Terms
    controls: list[Variable]
    table: Floats  # rows x predictors
    design: Design
    contrasts: Floats  # terms x predictors
    weights: Floats  # of the rows
    clusters: Clusters
    units: Integers  # each row's cluster, numbered from 0
    description: Message  # of any interaction, controls and weights

    @property
    def n_clusters(self) -> int:
        return int(self.units.max()) + 1


@activity("Comparing groups")
def effects(model: Model, question: Question) -> Effects:
    """Regress each topic's share on the question's columns."""
    asked = regression_for(model, question, model.is_placed)
    blocks = (shares for _, shares in shares_in_blocks(model, asked.rows))
    found = asked.design.jackknife(blocks, asked.contrasts, asked.units)
    if np.isnan(found.errors).all():
        raise LadleError(
            "There are too few clusters: each comparison by {name} rests on just one of the "
            "{units}. A group needs several; cluster by something finer.",
            name=asked.by.name,
            units=asked.clusters.units,
        )
    assumed = say(
        "The 95% intervals treat the {clusters:,} {units} as independent, and the topics as known.",
        clusters=asked.n_clusters,
        units=asked.clusters.units,
    )
    description = [
        _what_is_estimated(asked.by, asked.terms),
        asked.description,
        assumed,
        which_mixes(model, len(asked.rows)),
    ]
    doubtful = _doubtful(asked.by, asked.rows, asked.units, asked.terms, found.errors)
    outcomes = pd.DataFrame({"topic": range(model.n_topics), "name": names(model)})
    cautions = list(_cautions(asked.by, asked.clusters, *doubtful))
    return tested(asked, outcomes, found, together(description), cautions)


def regression_for(model: Model, question: Question, is_counted: NDArray[np.bool_]) -> Regression:
    """Check a question, and decide where it is silent."""
    corpus = model.require_documents().corpus
    compared = [compared_column(model, question.by)]
    by = variable_of(compared[0], question.dayfirst, as_levels=question.reference is not None)
    named = () if question.controls is None else question.controls
    named = (
        [named] if isinstance(named, str | pd.Series) or not isinstance(named, Iterable) else named
    )
    controls = [
        variable_of(column_of(corpus, given, say("A control"), f"control {n}"), question.dayfirst)
        for n, given in enumerate(named, 1)
    ]
    second = None
    if question.interaction is not None:
        compared.append(compared_column(model, question.interaction, "interaction", "interaction"))
        second = variable_of(compared[1], question.dayfirst)
        # Its own effect is held equal in full, since a line alone would leave a curve to `by`.
        controls = [*(control for control in controls if control.name != second.name), second]
    clusters = clusters_for(model, question.cluster, *compared)
    weights = weights_of(corpus, question.weights)
    used = [by, *controls, weights]
    is_missing = np.isnan([variable.values for variable in used]).any(axis=0)
    rows = np.flatnonzero(is_counted & ~is_missing)
    if not len(rows):
        needed = ", ".join(variable.name for variable in used if variable.name)
        raise LadleError("No document has both words and a value of {needed}.", needed=needed)
    codes = np.unique(clusters.codes[rows], return_inverse=True)[1]
    n_clusters = int(codes.max()) + 1
    controls = [_as_levels_if_codes(control, rows, codes) for control in controls]
    _check_size([by, *controls], rows)
    terms = _terms(by, rows, question.reference, weights.values)
    if n_clusters < FEWEST_CLUSTERS:
        raise LadleError(
            "There are too few clusters: {n_clusters} {units}. Errors need at least "
            "{fewest_clusters}, and can be trusted from about 10.",
            n_clusters=n_clusters,
            units=clusters.units,
            fewest_clusters=FEWEST_CLUSTERS,
        )
    row_weights = None if question.weights is None else weights.values[rows]
    base = None
    if second is not None:
        terms, base = _crossed(terms, by, second, rows, weights.values)
    weighted = say("Documents are weighted by {weights}.", weights=weights.name)
    description = [
        _interaction_note(second.name, base) if second else NOTHING,
        _what_is_held(controls),
        weighted if weights.name else NOTHING,
    ]
    table, design, contrasts = _design(terms, by, controls, rows, row_weights)
    return Regression(
        question,
        rows,
        by,
        terms,
        controls,
        table,
        design,
        contrasts,
        weights.values[rows],
        clusters,
        codes,
        together(description),
    )


def _as_levels_if_codes(control: Variable, rows: Integers, clusters: Integers) -> Variable:
    """Treat a control of a few whole numbers as levels, since surveys export regions so."""
    distinct, levels = np.unique(control.values[rows], return_inverse=True)
    n_cells = len(np.unique(levels << 32 | clusters))  # each level counts the clusters that have it
    most = min(n_cells / 2, max(_FEW_CODES, n_cells / 5), _MOST_CODES)
    if control.kind == "number" and len(distinct) <= most and (distinct % 1 == 0).all():
        return control._replace(kind="category")
    return control


def _check_size(variables: Sequence[Variable], rows: Integers) -> None:
    widths = {v.name: len(np.unique(v.values[rows])) for v in variables if v.kind == "category"}
    if sum(widths.values()) > MOST_COLUMNS:
        name = max(widths, key=widths.__getitem__)
        raise LadleError(
            "{name!r} has {n_levels:,} levels, and a regression takes {most_columns:,}. If it "
            "tells authors or sources apart, make it the cluster.",
            name=name,
            n_levels=widths[name],
            most_columns=MOST_COLUMNS,
        )
    width = sum(widths.values()) + 11 * len(variables)
    require_memory(
        56 * len(rows) * width, say("This regression"), say("Use fewer levels or controls.")
    )


def _terms(by: Variable, rows: Integers, reference: Any, weights: Floats) -> Terms:
    values = by.values[rows]
    found, sizes = np.unique(values, return_counts=True)
    if len(found) < 2:
        raise LadleError(
            "{name!r} has a single level among these documents, so there is nothing to compare.",
            name=by.name,
        )
    if by.kind != "category":
        spans = (unit for unit, n in _UNITS.items() if np.ptp(values) * n >= 1 or unit == "day")
        unit = next(spans) if by.kind == "time" else "unit"
        slope = (values - np.average(values, weights=weights[rows])) * _UNITS.get(unit, 1)
        return Terms([f"{by.name} (per {unit})"], slope[:, None], unit=unit)
    labels = [spelled(by.labels[int(code)]) for code in found]
    if reference is None:
        base = default_reference(labels, sizes)
    else:
        base = _place(spelled(reference), labels, by.name)
    others = np.delete(found, base)
    return Terms(
        labels[:base] + labels[base + 1 :], (values[:, None] == others).astype(float), labels[base]
    )


def _crossed(
    terms: Terms, by: Variable, second: Variable, rows: Integers, weights: Floats
) -> tuple[Terms, str | None]:
    """Add a term for each product. Also return the level at which the plain terms hold."""
    others = _terms(second, rows, None, weights)
    labels = [f"{term} × {other}" for term in terms.labels for other in others.labels]
    if len(labels) > MOST_COLUMNS:
        raise LadleError(
            "This interaction has {n_terms:,} terms, and a regression takes {most_columns:,}.",
            n_terms=len(labels),
            most_columns=MOST_COLUMNS,
        )
    require_memory(56 * len(rows) * len(labels), say("This interaction"), say("Use fewer levels."))
    products = (terms.columns[:, :, None] * others.columns[:, None]).reshape(len(rows), -1)
    columns = np.hstack([terms.columns, products])
    whole = np.hstack([columns, others.columns, np.ones((len(rows), 1))])
    if Design(whole).rank < whole.shape[1]:
        raise LadleError(
            "An interaction needs documents in every combination of {name!r} and {second!r}, and "
            "some are missing. Join small groups, or leave it out.",
            name=by.name,
            second=second.name,
        )
    return terms._replace(labels=terms.labels + labels, columns=columns), others.reference


def _place(level: str, labels: list[str], name: str) -> int:
    alike = [label for label in labels if label.casefold() == level.casefold()]
    if level not in labels and len(alike) != 1:
        raise LadleError(
            "{name!r} has no level {level!r}. Its levels are {labels}.",
            name=name,
            level=level,
            labels=listed(labels, 20),
        )
    return labels.index(level if level in labels else alike[0])


def _columns(control: Variable, rows: Integers) -> Floats:
    values = control.values[rows]
    if control.kind == "category":
        return np.asarray(values[:, None] == np.unique(values)[1:], float)
    if control.kind == "time" and np.ptp(values):
        return np.asarray(curve(values)(values)[:, 1:])
    return np.asarray((values - values[0])[:, None])


def _design(
    terms: Terms, by: Variable, controls: Sequence[Variable], rows: Integers, weights: Floats | None
) -> tuple[Floats, Design, Floats]:
    def with_only(some: Sequence[Variable]) -> tuple[Floats, Design, Floats]:
        table = np.hstack(
            [terms.columns, np.ones((len(rows), 1)), *(_columns(c, rows) for c in some)]
        )
        return table, Design(table, weights), np.eye(len(terms.labels), table.shape[1])

    def determines(some: Sequence[Variable]) -> bool:
        _, design, contrasts = with_only(some)
        return not design.can_estimate(contrasts).all()

    table, design, contrasts = with_only(controls)
    if not design.can_estimate(contrasts).all():
        guilty = next(([control] for control in controls if determines([control])), controls)
        raise LadleError(
            "The control {controls} determines {name!r}, or one of its levels, so their "
            "effects can't be told apart. Leave it out; if it groups the documents, it may "
            "be the cluster.",
            controls=" with ".join(repr(control.name) for control in guilty),
            name=by.name,
        )
    return table, design, contrasts


def tested(
    asked: Regression,
    outcomes: pd.DataFrame,
    found: Estimates,
    description: Message,
    cautions: list[Message],
) -> Effects:
    """Test each estimate. `outcomes` has a row for each topic or code."""
    terms = asked.terms.labels
    labels = outcomes.loc[outcomes.index.repeat(len(terms))].reset_index(drop=True)
    tests = pd.concat([labels.assign(term=terms * len(outcomes)), _tests(found)], axis=1)
    controls = [control.name for control in asked.controls]
    return Effects(
        tests,
        asked.question,
        asked.by.name,
        asked.terms.reference,
        controls,
        asked.clusters,
        asked.n_clusters,
        description,
        cautions,
    )


def _tests(found: Estimates) -> pd.DataFrame:
    estimate, error = found.values.T.ravel(), found.errors.T.ravel()
    freedom = np.broadcast_to(found.freedom.T, found.values.T.shape).ravel()
    margin = scipy.special.stdtrit(freedom, 0.975) * error
    # A share that never varies has an estimate and an error that are both only rounding.
    p_values = 2 * scipy.special.stdtr(freedom, -np.abs(estimate) / np.maximum(error, 1e-12))
    q_values, is_tested = p_values.copy(), ~np.isnan(p_values)
    q_values[is_tested] = q_values_of(p_values[is_tested])
    return pd.DataFrame(
        {
            "estimate": estimate,
            "std_error": error,
            "low": estimate - margin,
            "high": estimate + margin,
            "p_value": p_values,
            "q_value": q_values,
            "df": freedom,
        }
    )


def _doubtful(
    by: Variable, rows: Integers, codes: Integers, terms: Terms, errors: Floats
) -> tuple[list[str], list[str]]:
    """Return the terms that rest on one cluster, and the others that have few."""
    untested = [label for label, row in zip(terms.labels, errors, strict=True) if np.isnan(row[0])]
    if by.kind == "category":
        counts = pd.Series(codes).groupby(by.values[rows]).nunique()
        few = [spelled(by.labels[int(code)]) for code in counts.index[counts < FEW_CLUSTERS]]
    else:
        few = [by.name] * int(codes.max() < FEW_CLUSTERS)
    return untested, [label for label in few if label not in untested]


def _cautions(
    by: Variable, clusters: Clusters, untested: list[str], few: list[str]
) -> Iterator[Message]:
    if clusters.too_coarse:
        yield too_coarse_caution(clusters.too_coarse, by.name)
    if untested:
        yield say(
            "These rest on one of the {units}, and can't be tested: {groups}.",
            units=clusters.units,
            groups=listed(untested, 10),
        )
    if few:
        yield say(
            "These have fewer than {few_clusters} {units}, so their tests are weak and their "
            "intervals rough: {groups}.",
            few_clusters=FEW_CLUSTERS,
            units=clusters.units,
            groups=listed(few, 10),
        )


def _what_is_estimated(by: Variable, terms: Terms) -> Message:
    if terms.reference is not None:
        return say(
            "Each estimate is a topic's share in one group of {by}, minus its share in "
            "{reference}.",
            by=by.name,
            reference=terms.reference,
        )
    return say(
        "Each estimate is the change in a topic's share for {step} of {by}.",
        step=terms.step,
        by=by.name,
    )


def _what_is_held(controls: Sequence[Variable]) -> Message:
    if not controls:
        return say("It controls for nothing.")
    forms = {"time": say("a smooth curve"), "number": say("a line"), "category": say("levels")}
    named = (say("{name} (as {form})", name=c.name, form=forms[c.kind]) for c in controls)
    return say("It controls for {controls}, and for nothing else.", controls=listed(named))


def _interaction_note(name: str, level: str | None) -> Message:
    if level is None:
        return say(
            "That holds at the mean of {name}. A term with × is how it changes as {name} rises.",
            name=name,
        )
    return say(
        "That holds where {name} is {level}. A term with × is how it differs at another level.",
        name=name,
        level=level,
    )
