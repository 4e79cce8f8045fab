"""How topics' shares differ with one column of the metadata, with others held equal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit
from scipy.stats import false_discovery_control

from ladle.core.tallies import Floats
from ladle.corpus.variables import Variable, column_of, variable_of, weights_of
from ladle.errors import LadleError, some_of
from ladle.evaluate.clusters import cluster_hint, clusters_of, likelier_cluster, units_of
from ladle.evaluate.language import language_of
from ladle.evaluate.regression import Design, Estimates, Integers, curve
from ladle.evaluate.topics import names
from ladle.locales import NOTHING, Sentence, listed, say, together
from ladle.model import Model
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity

MOST_COLUMNS = 1000  # of the regression: levels, lines and bends
SIGNIFICANT = 0.05  # of q
HOLDS_FROM = 0.66  # of the refits, for a finding not to depend on the seed
FEWEST_CLUSTERS, FEW_CLUSTERS = 3, 5
_UNITS = {"year": 1.0, "month": 12.0, "day": 365.25}  # in a year


@dataclass(frozen=True)
class Question:
    by: Any
    controls: Any = ()
    cluster: Any = "auto"
    reference: Any = None
    dayfirst: bool | None = None
    weights: Any = None
    interaction: Any = None


class Terms(NamedTuple):
    labels: list[str]
    columns: Floats  # those after the labelled ones are held equal
    reference: str | None = None
    unit: str | None = None


@activity("Comparing groups")
def effects(model: Model, question: Question) -> pd.DataFrame:
    """`attrs` says what was compared, what was left out, and any `cautions`."""
    corpus = model.require_documents("effects").corpus
    column = column_of(corpus, question.by, "by")
    by = variable_of(column, question.dayfirst, as_levels=question.reference is not None)
    named = () if question.controls is None else question.controls
    named = (
        [named] if isinstance(named, str | pd.Series) or not isinstance(named, Iterable) else named
    )
    controls = [
        variable_of(column_of(corpus, given, "A control", f"control {n}"), question.dayfirst)
        for n, given in enumerate(named, 1)
    ]
    second = None
    if question.interaction is not None:
        column = column_of(corpus, question.interaction, "interaction", "interaction")
        second = variable_of(column, question.dayfirst)
    clusters, weights = clusters_of(corpus, question.cluster), weights_of(corpus, question.weights)
    used = [variable for variable in (by, *controls, second, weights) if variable]
    is_empty = np.diff(corpus.offsets) == 0
    is_missing = np.isnan([v.values for v in used]).any(axis=0) | (clusters.codes < 0)
    rows = np.flatnonzero(~is_empty & ~is_missing)
    if not len(rows):
        needed = [v.name for v in used if v.name]
        if clusters.name:
            needed.append(clusters.name)
        raise LadleError(
            f"No document has both words and a value of {', '.join(map(str, needed))}."
        )
    _check_size(used, rows)
    terms, codes = (
        _terms(by, rows, question.reference),
        np.unique(clusters.codes[rows], return_inverse=True)[1],
    )
    n_clusters = int(codes.max()) + 1
    if n_clusters < FEWEST_CLUSTERS:
        raise LadleError(
            f"There are too few clusters: {n_clusters} {clusters.units}. Errors need at least "
            f"{FEWEST_CLUSTERS}, and can be trusted from about 10."
        )
    row_weights = None if question.weights is None else weights.values[rows]
    base = None
    if second is not None:
        controls = [control for control in controls if control.name != second.name]
        terms, base = _crossed(terms, by, second, rows)
    design, contrasts = _design(terms, by, controls, rows, row_weights)
    found = design.jackknife(model, rows, contrasts, codes)
    if np.isnan(found.errors).all():
        raise LadleError(
            f"There are too few clusters: each comparison by {by.name} rests on just one of the "
            f"{clusters.units}. A group needs several; cluster by something finer."
        )
    table = _tests(model, terms.labels, found)
    untested, few = _doubtful(by, rows, codes, terms, found.errors)
    table.attrs = {
        "by": by.name,
        "reference": terms.reference,
        "unit": terms.unit,
        "controls": [control.name for control in controls],
        "cluster": clusters.name,
        "clusters": n_clusters,
        "documents": len(rows),
        "left_out": {"empty": int(is_empty.sum()), "missing": int((is_missing & ~is_empty).sum())},
        "control_kinds": [control.kind for control in controls],
        "likelier_cluster": likelier_cluster(model, by.values, clusters),
        "untested": untested,
        "few_clusters": few,
        "weights": weights.name or None,
        "interaction": second.name if second else None,
        "interaction_reference": base,
        "language": language_of(model),
    }
    table.attrs["cautions"] = [caution.en for caution in cautions(table.attrs)]
    table.attrs["description"] = description(table.attrs).en
    return table


def _check_size(variables: Sequence[Variable], rows: Integers) -> None:
    widths = {v.name: len(np.unique(v.values[rows])) for v in variables if v.kind == "category"}
    if sum(widths.values()) > MOST_COLUMNS:
        name = max(widths, key=widths.__getitem__)
        raise LadleError(
            f"{name!r} has {widths[name]:,} levels, and a regression takes {MOST_COLUMNS:,}. "
            "If it tells authors or sources apart, make it the cluster."
        )
    width = sum(widths.values()) + 11 * len(variables)
    require_memory(56 * len(rows) * width, "This regression", "Use fewer levels or controls.")


def _terms(by: Variable, rows: Integers, reference: Any) -> Terms:
    values = by.values[rows]
    found, sizes = np.unique(values, return_counts=True)
    if len(found) < 2:
        raise LadleError(
            say(
                "{name!r} has a single level among these documents, so there is nothing to "
                "compare.",
                name=by.name,
            ).en
        )
    if by.kind != "category":
        spans = (unit for unit, n in _UNITS.items() if np.ptp(values) * n >= 1 or unit == "day")
        unit = next(spans) if by.kind == "time" else "unit"
        slope = (values - values.mean()) * _UNITS.get(unit, 1)
        return Terms([f"{by.name} (per {unit})"], slope[:, None], unit=unit)
    labels = [_spelled(by.labels[int(code)]) for code in found]
    base = (
        int(sizes.argmax()) if reference is None else _place(_spelled(reference), labels, by.name)
    )
    others = np.delete(found, base)
    return Terms(
        labels[:base] + labels[base + 1 :], (values[:, None] == others).astype(float), labels[base]
    )


def _crossed(
    terms: Terms, by: Variable, second: Variable, rows: Integers
) -> tuple[Terms, str | None]:
    """With a term for each product, and the level of `second` at which the plain terms hold."""
    others = _terms(second, rows, None)
    labels = [f"{term} × {other}" for term in terms.labels for other in others.labels]
    if len(labels) > MOST_COLUMNS:
        raise LadleError(
            f"This interaction has {len(labels):,} terms, and a regression takes {MOST_COLUMNS:,}."
        )
    require_memory(56 * len(rows) * len(labels), "This interaction", "Use fewer levels.")
    products = (terms.columns[:, :, None] * others.columns[:, None]).reshape(len(rows), -1)
    columns = np.hstack([terms.columns, products, others.columns])
    if Design(np.hstack([columns, np.ones((len(rows), 1))])).rank <= columns.shape[1]:
        raise LadleError(
            f"An interaction needs documents in every combination of {by.name!r} and "
            f"{second.name!r}, and some are missing. Join small groups, or leave it out."
        )
    return terms._replace(labels=terms.labels + labels, columns=columns), others.reference


def _spelled(level: Any) -> str:
    return (
        str(int(level)) if isinstance(level, float) and level.is_integer() else str(level).strip()
    )


def _place(level: str, labels: list[str], name: str) -> int:
    alike = [label for label in labels if label.casefold() == level.casefold()]
    if level not in labels and len(alike) != 1:
        raise LadleError(f"{name!r} has no level {level!r}. Its levels are {some_of(labels, 20)}.")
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
) -> tuple[Design, Floats]:
    def with_only(some: Sequence[Variable]) -> tuple[Design, Floats]:
        table = np.hstack(
            [terms.columns, np.ones((len(rows), 1)), *(_columns(c, rows) for c in some)]
        )
        return Design(table, weights), np.eye(len(terms.labels), table.shape[1])

    def determines(some: Sequence[Variable]) -> bool:
        design, contrasts = with_only(some)
        return not design.can_estimate(contrasts).all()

    design, contrasts = with_only(controls)
    if not design.can_estimate(contrasts).all():
        guilty = next(([control] for control in controls if determines([control])), controls)
        raise LadleError(
            say(
                "The control {controls} determines {name!r}, or one of its levels, so their "
                "effects can't be told apart. Leave it out; if it groups the documents, it may "
                "be the cluster.",
                controls=" with ".join(repr(control.name) for control in guilty),
                name=by.name,
            ).en
        )
    return design, contrasts


def _tests(model: Model, terms: list[str], found: Estimates) -> pd.DataFrame:
    estimate, error = found.values.T.ravel(), found.errors.T.ravel()
    freedom = np.tile(found.freedom, model.n_topics)
    margin = stdtrit(freedom, 0.975) * error
    # A share that never varies has an estimate and an error that are both only rounding.
    p_values = 2 * stdtr(freedom, -np.abs(estimate) / np.maximum(error, 1e-12))
    q_values, is_tested = p_values.copy(), ~np.isnan(p_values)
    q_values[is_tested] = false_discovery_control(p_values[is_tested])
    return pd.DataFrame(
        {
            "topic": np.repeat(range(model.n_topics), len(terms)),
            "name": [name for name in names(model) for _ in terms],
            "term": terms * model.n_topics,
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
    """The terms that rest on one cluster, and the others that have few."""
    untested = [label for label, row in zip(terms.labels, errors, strict=True) if np.isnan(row[0])]
    if by.kind == "category":
        counts = pd.Series(codes).groupby(by.values[rows]).nunique()
        few = [_spelled(by.labels[int(code)]) for code in counts.index[counts < FEW_CLUSTERS]]
    else:
        few = [by.name] * int(codes.max() < FEW_CLUSTERS)
    return untested, [label for label in few if label not in untested]


def cautions(facts: dict[Any, Any]) -> Iterator[Sentence]:
    """`facts` are the `attrs` of a table of effects."""
    units = units_of(facts["cluster"])
    if name := facts["likelier_cluster"]:
        yield cluster_hint(name, facts["by"])
    if facts["untested"]:
        groups = listed(facts["untested"], 10)
        yield say(
            "These rest on one of the {units}, and can't be tested: {groups}.",
            units=units,
            groups=groups,
        )
    if facts["few_clusters"]:
        groups = listed(facts["few_clusters"], 10)
        yield say(
            "These have fewer than {few_clusters} {units}, so their tests are weak and their "
            "intervals rough: {groups}.",
            few_clusters=FEW_CLUSTERS,
            units=units,
            groups=groups,
        )


def description(facts: dict[Any, Any]) -> Sentence:
    by, reference, units = facts["by"], facts["reference"], units_of(facts["cluster"])
    if reference is None:
        steps = {"day": say("each day"), "month": say("each month"), "year": say("each year")}
        step = steps.get(facts["unit"], say("each unit"))
        what = say(
            "Each estimate is the change in a topic's share for {step} of {by}.", step=step, by=by
        )
    else:
        what = say(
            "Each estimate is a topic's share in one group of {by}, minus its share in "
            "{reference}.",
            by=by,
            reference=reference,
        )
    forms = {"time": say("a smooth curve"), "number": say("a line"), "category": say("levels")}
    controls = listed(
        [
            say("{name} (as {form})", name=name, form=form)
            for name, form in zip(
                facts["controls"], map(forms.get, facts["control_kinds"]), strict=True
            )
        ]
    )
    held = say("It controls for nothing.")
    if facts["controls"]:
        held = say("It controls for {controls}, and for nothing else.", controls=controls)
    assumed = say(
        "The 95% intervals treat the {clusters:,} {units} as independent, and the topics as known.",
        clusters=facts["clusters"],
        units=units,
    )
    used = say("{documents:,} documents were used.", documents=facts["documents"])
    empty, missing = facts["left_out"].values()
    if empty or missing:
        used = say(
            "{documents:,} documents were used; left out were {empty:,} with no words and "
            "{missing:,} with a missing value.",
            documents=facts["documents"],
            empty=empty,
            missing=missing,
        )
    weighted = say("Documents are weighted by {weights}.", weights=facts.get("weights"))
    weighted = weighted if facts.get("weights") else NOTHING
    return together([what, _interaction_note(facts), held, weighted, assumed, used])


def _interaction_note(facts: dict[Any, Any]) -> Sentence:
    if (name := facts.get("interaction")) is None:
        return NOTHING
    if (level := facts["interaction_reference"]) is None:
        return say(
            "That holds at the mean of {name}. A term with × is how it changes as {name} rises.",
            name=name,
        )
    return say(
        "That holds where {name} is {level}. A term with × is how it differs at another level.",
        name=name,
        level=level,
    )
