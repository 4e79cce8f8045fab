"""The page's shares by group and over time, and the differences between groups."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.evaluate import prevalence
from ladle.evaluate.dates import AmbiguousDatesError
from ladle.evaluate.effects import Question, effects
from ladle.evaluate.prevalence import Groups
from ladle.evaluate.variables import (
    Clusters,
    clusters_of,
    column_of,
    nested_column,
    repeating_columns,
)
from ladle.ingest.intake import SOURCE
from ladle.model import Model

_MOST_COLUMNS, _MOST_CATEGORIES, _MOST_CELLS = 12, 50, 100_000
_MOST_COMPARED, _MOST_LEVELS = 4, 25  # columns whose differences are shown unasked


def contents(model: Model, question: Question, every_column: bool) -> dict[str, Any]:
    corpus, notes = model.require_documents("differences between groups").corpus, list[str]()
    # A column that the user named must be right, even where the page could do without it.
    for given in (
        [question.controls] if isinstance(question.controls, str) else question.controls or ()
    ):
        column_of(corpus, given, "A control")
    default = clusters_of(corpus, question.cluster)
    usable = list(_usable(corpus, notes)) if every_column else []
    usable.sort(key=lambda groups: groups.positions is None)
    time = [groups.name for groups in usable if groups.positions][:1]
    is_auto = isinstance(question.cluster, str) and question.cluster == "auto"
    asked = None if question.by is None else column_of(corpus, question.by, "by").name
    groupings: list[dict[str, Any]] = []
    differences = [] if asked is None else [_difference(effects(model, question))]
    cells, repeating = 0, repeating_columns(corpus) if usable else {}
    for groups in usable:
        cells += len(groups.labels) * model.n_topics
        if groupings and (len(groupings) == _MOST_COLUMNS or cells > _MOST_CELLS):
            notes.append(f"The column {groups.name!r} is left out to keep this page small.")
            continue
        # Unasked, the page takes the careful choice: the coarsest cluster, and time held equal.
        is_free = is_auto and groups.positions is None and groups.name != asked
        nested = nested_column(repeating, groups.codes, default) if is_free else None
        clusters = clusters_of(corpus, nested) if nested else default
        groupings.append(_grouping(model, groups, clusters))
        is_comparable = groups.positions is None and len(groups.labels) <= _MOST_LEVELS
        if asked is None and is_comparable and len(differences) < _MOST_COMPARED:
            controls = time if question.controls is None else question.controls
            levels = corpus.metadata[groups.name]
            own = replace(question, controls=controls, cluster=nested or question.cluster)
            n_known = len(groups.labels) - (groups.labels[-1] == prevalence.MISSING)
            largest = groups.labels[np.bincount(groups.codes)[:n_known].argmax()]
            try:
                differences.append(
                    _difference(effects(model, replace(own, by=levels, reference=largest)))
                )
            except LadleError as error:
                notes.append(f"Differences by {groups.name} are not shown. {error}")
    return {"groupings": groupings, "differences": differences, "notes": notes}


def _usable(corpus: Corpus, notes: list[str]) -> Iterator[Groups]:
    """Columns of dates, or of a few categories. `notes` gets why any of dates is left out."""
    for name, column in corpus.metadata.items():
        if name == SOURCE and corpus.facts.get("split"):
            continue
        try:
            groups = prevalence.group(column)
        except AmbiguousDatesError as error:
            notes.append(str(error))
            continue
        if groups.positions is None:
            is_few = 1 < len(groups.labels) <= min(_MOST_CATEGORIES, len(corpus) / 2)
            if is_few and all(len(str(label)) <= 80 for label in groups.labels):
                yield groups
        elif len(groups.positions) > 60:
            yield prevalence.group(column, "decade")
        elif len(groups.positions) > 1:
            yield groups


def _grouping(model: Model, groups: Groups, clusters: Clusters) -> dict[str, Any]:
    shares = prevalence.shares_by(model, groups.codes, clusters)
    return {
        "name": groups.name,
        "labels": list(map(str, groups.labels)),
        "positions": groups.positions,
        "period": groups.period,
        "units": clusters.units,
        "documents": shares.documents.tolist(),
        "clusters": shares.clusters.tolist(),
    } | {name: getattr(shares, name).T.round(6).tolist() for name in ("mean", "low", "high")}


def _difference(table: pd.DataFrame) -> dict[str, Any]:
    """For each term, a row for each topic; null where it can't be tested."""
    numbers = table[["estimate", "std_error", "low", "high", "p_value", "q_value"]]
    rounded = (
        numbers.map(lambda value: float(f"{value:.6g}")).astype(object).where(numbers.notna(), None)
    )
    return {name: table.attrs[name] for name in ("by", "reference", "description", "cautions")} | {
        "terms": [
            [term, rows.to_numpy().tolist()]
            for term, rows in rounded.groupby(table["term"], sort=False)
        ]
    }
