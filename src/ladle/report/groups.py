"""The page's shares by group and over time, and the differences between groups."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ladle.core.tallies import Floats
from ladle.corpus import Corpus
from ladle.corpus.dates import AmbiguousDatesError
from ladle.corpus.variables import MOST_EXAMINED, column_of, leading_columns, ranks_of
from ladle.errors import LadleError
from ladle.evaluate import prevalence
from ladle.evaluate.clusters import (
    Clusters,
    clusters_of,
    nested_column,
    repeating_columns,
    units_of,
)
from ladle.evaluate.effects import (
    HOLDS_FROM,
    SIGNIFICANT,
    Question,
    cautions,
    description,
    effects,
)
from ladle.evaluate.prevalence import Groups
from ladle.locales import Sentence, listed, say, together, verbatim
from ladle.model import Model
from ladle.readers.intake import SOURCE
from ladle.report import commands
from ladle.studies import refits

_MOST_COLUMNS, _MOST_CATEGORIES, _MOST_CELLS = 12, 50, 100_000
_MOST_COMPARED, _MOST_LEVELS = 4, 25  # columns whose differences are shown unasked
N_REFITS = 3
PERIODS = {
    "day": say("day"),
    "month": say("month"),
    "quarter": say("quarter"),
    "year": say("year"),
    "decade": say("decade"),
}


class Shown(NamedTuple):
    groups: Groups
    clusters: Clusters


def chosen(
    model: Model, cluster: Any = "auto", asked: str | None = None
) -> tuple[list[Shown], list[Sentence]]:
    """The columns that are worth showing, times first; and why any are left out."""
    corpus, notes = model.require_documents("differences between groups").corpus, list[Sentence]()
    clusters_of(corpus, cluster)  # it must be right, even if no column is shown
    shown: list[Shown] = []
    left_out: list[str] = []
    cells = 0
    for groups in usable(corpus, notes):
        cells += len(groups.labels) * model.n_topics
        if shown and (len(shown) == _MOST_COLUMNS or cells > _MOST_CELLS):
            left_out.append(repr(groups.name))
        elif groups.name == asked:
            shown.append(Shown(groups, clusters_of(corpus, cluster)))
        else:
            shown.append(with_clusters(model, groups, cluster))
    if left_out:
        names = listed(left_out, 10)
        notes.append(
            say(
                "Shares by {names} are left out for room; ladle prevalence gives them.", names=names
            )
        )
    return shown, notes


def with_clusters(model: Model, groups: Groups, cluster: Any) -> Shown:
    """If the user named no cluster, use the coarsest, which is the most cautious."""
    corpus = model.require_documents("differences between groups").corpus
    default = clusters_of(corpus, cluster)
    is_free = isinstance(cluster, str) and cluster == "auto" and groups.positions is None
    nested = nested_column(repeating_columns(model), groups.codes, default) if is_free else None
    return Shown(groups, clusters_of(corpus, nested) if nested else default)


def contents(
    model: Model, question: Question, every_column: bool, n_jobs: int | None
) -> tuple[dict[str, Any], list[Shown]]:
    corpus = model.require_documents("differences between groups").corpus
    # A column that the user named must be right, even where the page could do without it.
    for given in (
        [question.controls] if isinstance(question.controls, str) else question.controls or ()
    ):
        column_of(corpus, given, "A control")
    default = clusters_of(corpus, question.cluster)
    asked = None if question.by is None else str(column_of(corpus, question.by, "by").name)
    shown, notes = chosen(model, question.cluster, asked) if every_column else ([], [])
    time = [groups.name for groups, _ in shown if groups.positions][:1]

    @cache
    def others() -> list[Model]:
        return list(refits.refits(model, N_REFITS, n_jobs)) if refits.are_cheap(model) else []

    differences = [] if asked is None else [difference(model, question, others)]
    for groups, clusters in shown:
        is_comparable = groups.positions is None and len(groups.labels) <= _MOST_LEVELS
        if asked is None and is_comparable and len(differences) < _MOST_COMPARED:
            own = Question(
                groups.name,
                time if question.controls is None else question.controls,  # time is held equal
                question.cluster if clusters.name == default.name else clusters.name,
                groups.largest,
            )
            try:
                differences.append(difference(model, own, others))
            except LadleError as error:
                notes.append(
                    say(
                        "Differences by {name} are not shown. {error}",
                        name=groups.name,
                        error=error,
                    )
                )
    groupings = [grouping(model, *each) for each in shown]
    return {"groupings": groupings, "differences": differences, "notes": notes}, shown


def title_of(groups: Groups) -> Sentence:
    """What a chart is by. A column called year that is grouped in decades is by decade."""
    if groups.period in (None, groups.name.lower()):
        return verbatim(groups.name)
    period = PERIODS[str(groups.period)]
    if groups.name.lower() in ("year", "date", "年", "年份", "日期"):
        return period
    return say("{period} of {name}", period=period, name=groups.name)


def labels_of(groups: Groups) -> list[Any]:
    are_long = groups.period in ("decade", "century")
    return [
        f"{label}s" if are_long and isinstance(label, int) else label for label in groups.labels
    ]


def usable(corpus: Corpus, notes: list[Sentence]) -> list[Groups]:
    """Columns of dates, then those of a few categories. `notes` gets why any is left out."""
    return sorted(_usable(corpus, notes), key=lambda groups: groups.positions is None)


def _usable(corpus: Corpus, notes: list[Sentence]) -> Iterator[Groups]:
    if (n_columns := len(corpus.metadata.columns)) > len(leading_columns(corpus)):
        notes.append(
            say(
                "Only the first {most_examined} of the {n_columns:,} columns were examined. To "
                "compare by another, name it with --by.",
                most_examined=MOST_EXAMINED,
                n_columns=n_columns,
            )
        )
    for name in leading_columns(corpus):
        column = corpus.metadata[name]
        if name == SOURCE and corpus.facts.split:
            continue
        try:
            groups = prevalence.group(column)
        except AmbiguousDatesError as error:
            notes.append(say("The column {name} is not charted. {error}", name=name, error=error))
            continue
        if groups.positions is None:
            is_few = 1 < len(groups.labels) <= min(_MOST_CATEGORIES, len(corpus) / 2)
            if is_few and all(len(str(label)) <= 80 for label in groups.labels):
                yield groups
        elif len(groups.positions) > 60:
            yield prevalence.group(column, "decade")
        elif len(groups.positions) > 1:
            yield groups


def grouping(model: Model, groups: Groups, clusters: Clusters) -> dict[str, Any]:
    shares = prevalence.shares_by(model, groups.codes, clusters)
    metadata = model.require_documents("groups").corpus.metadata
    column = metadata[groups.name]
    return {
        "name": groups.name,
        "title": title_of(groups),
        "values": list(map(str, groups.labels)),
        "labels": list(map(str, labels_of(groups))),
        "positions": groups.positions,
        "runs": groups.positions and prevalence.stretches(groups.positions),
        "command": commands.prevalence(groups.name, groups.period, clusters.name)
        if clusters.name in (None, *metadata)
        else None,
        "isOrdered": bool(getattr(column.dtype, "ordered", False))
        or ranks_of(groups.known) is not None,
        "units": units_of(clusters.name),
        "documents": shares.documents.tolist(),
        "clusters": shares.clusters.tolist(),
    } | {name: _listed(getattr(shares, name).T.round(9)) for name in ("mean", "low", "high")}


def _listed(table: Floats) -> list[list[float | None]]:
    return [[None if np.isnan(value) else value for value in row] for row in table.tolist()]


def _command(question: Question, facts: dict[Any, Any], n_seeds: int) -> str | None:
    """None if Python gave values, which the command line can't name."""
    controls = [question.controls] if isinstance(question.controls, str) else question.controls
    given = [question.by, *(controls or ()), *([question.cluster] if facts["cluster"] else ())]
    if not all(isinstance(column, str) for column in given):
        return None
    return commands.effects(
        facts["by"], facts["controls"], facts["cluster"], facts["reference"], n_seeds
    )


def difference(
    model: Model, question: Question, others: Callable[[], list[Model]]
) -> dict[str, Any]:
    """For each term, a row for each topic; null where it can't be tested.

    `others` gives fits with other seeds, if there are any. It is called only to check a finding.
    """
    table = effects(model, question)
    if (table["q_value"] < SIGNIFICANT).any() and others():
        table = refits.with_holds(table, model, question, others())
    n_refits = len(others()) if "holds" in table else 0
    numbers = table.loc[:, "estimate":].to_numpy()
    terms, facts = table["term"].unique().tolist(), table.attrs
    rows = [[None if x != x else float(f"{x:.6g}") for x in row] for row in numbers.tolist()]
    return {
        "by": facts["by"],
        "reference": facts["reference"],
        "description": description(facts),
        "cautions": together(cautions(facts)),
        "command": _command(question, facts, n_refits),
        "refits": n_refits,
        "holdsFrom": HOLDS_FROM,
        "columns": table.columns.tolist(),
        "terms": [[term, rows[place :: len(terms)]] for place, term in enumerate(terms)],
    }
