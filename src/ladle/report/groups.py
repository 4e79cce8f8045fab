"""The page's shares by group and over time, and the differences between groups."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

import numpy as np

from ladle.core.tallies import Floats
from ladle.corpus.variables import column_of, ranks_of
from ladle.errors import LadleError
from ladle.evaluate import prevalence
from ladle.evaluate.clusters import clusters_for
from ladle.evaluate.comparisons import Comparison, comparison_of, offered_groups, usual_controls
from ladle.evaluate.findings import Effects, is_clear, is_shaky
from ladle.evaluate.groups import stretches
from ladle.locales import Message, listed, option, say, together
from ladle.model import Model
from ladle.options.groups import Question
from ladle.report import commands, privacy
from ladle.studies import refits

_MOST_COLUMNS = 12  # whose shares a page shows
_MOST_CELLS = 100_000  # groups times topics, over those columns; more make the page slow
_MOST_COMPARED = 4  # columns whose differences are shown unasked
_MOST_LEVELS = 25  # in such a column; more make too many tests


def chosen(
    model: Model, cluster: Any = "auto", asked: Collection[str | None] = ()
) -> tuple[list[Comparison], list[Message]]:
    """Return the columns that are worth showing, times first; and why any are left out.

    A column that may list people is shown only if it was `asked` for.
    """
    corpus, notes = model.require_documents().corpus, list[Message]()
    clusters_for(model, cluster)  # it must be right, even if no column is shown
    shown: list[Comparison] = []
    left_out, private, cells = list[str](), list[str](), 0
    for groups in offered_groups(model, notes):
        if groups.name not in asked and privacy.may_identify(groups, corpus):
            private.append(repr(groups.name))
            continue
        cells += len(groups.labels) * model.n_topics
        if shown and (len(shown) == _MOST_COLUMNS or cells > _MOST_CELLS):
            left_out.append(repr(groups.name))
        else:
            shown.append(comparison_of(model, groups, cluster))
    for_room = say(
        "Shares by {names} are left out for room; {option[prevalence()]} gives them.",
        names=listed(left_out, 10),
    )
    for_privacy = say(
        "Shares by {names} are left out, since the values may identify people; "
        "{option[show='COLUMN']} adds them.",
        names=listed(private, 10),
    )
    notes += [note for note, names in ((for_room, left_out), (for_privacy, private)) if names]
    return shown, notes


def contents(
    model: Model, question: Question, show: Collection[str] | None, n_jobs: int | None
) -> tuple[dict[str, Any], list[Comparison]]:
    """Gather shares and differences. If `show` is None, only `question` is answered."""
    corpus = model.require_documents().corpus
    # A column that the user named must be right, even where the page could do without it.
    for given in (
        [question.controls] if isinstance(question.controls, str) else question.controls or ()
    ):
        column_of(corpus, given, say("A control"))
    asked = None if question.by is None else str(column_of(corpus, question.by, option("by")).name)
    shown, notes = ([], []) if show is None else chosen(model, question.cluster, [asked, *show])
    time = usual_controls([each.groups for each in shown])

    @cache
    def others() -> list[Model]:
        return (
            list(refits.refits(model, refits.N_REFITS, n_jobs)) if refits.are_cheap(model) else []
        )

    differences = [] if asked is None else [difference(model, question, others)]
    for groups in (each.groups for each in shown):
        is_comparable = groups.positions is None and len(groups.labels) <= _MOST_LEVELS
        if asked is None and is_comparable and len(differences) < _MOST_COMPARED:
            own = Question(
                groups.name,
                time if question.controls is None else question.controls,
                question.cluster,
                groups.reference,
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
    groupings = [grouping(model, each) for each in shown]
    return {"groupings": groupings, "differences": differences, "notes": notes}, shown


def grouping(model: Model, comparison: Comparison) -> dict[str, Any]:
    groups, clusters = comparison.groups, comparison.clusters
    _, shares, description = prevalence.prevalence(model, comparison)
    metadata = model.require_documents().corpus.metadata
    return {
        "name": groups.name,
        "title": groups.title,
        "values": list(map(str, groups.labels)),
        "labels": list(map(str, groups.shown_labels)),
        "positions": groups.positions,
        "runs": groups.positions and stretches(groups.positions),
        "command": commands.prevalence(model, groups.name, groups.period, clusters.name)
        if clusters.name in (None, *metadata)
        else None,
        "isOrdered": bool(getattr(groups.column.dtype, "ordered", False))
        or ranks_of(groups.known) is not None,
        "description": description,
        "documents": shares.documents.tolist(),
        "clusters": shares.clusters.tolist(),
    } | {name: _listed(getattr(shares, name).T.round(9)) for name in ("mean", "low", "high")}


def _listed(table: Floats) -> list[list[float | None]]:
    return [[None if np.isnan(value) else value for value in row] for row in table.tolist()]


def _command(model: Model, found: Effects) -> str | None:
    """Return the command that repeats it, or None if Python gave values in place of a column."""
    question, cluster = found.question, found.clusters.name
    controls = [question.controls] if isinstance(question.controls, str) else question.controls
    given = [question.by, *(controls or ()), *([question.cluster] if cluster else ())]
    if not all(isinstance(column, str) for column in given):
        return None
    return commands.effects(
        model, found.by, found.controls, cluster, found.reference, found.n_refits
    )


def difference(
    model: Model, question: Question, others: Callable[[], list[Model]]
) -> dict[str, Any]:
    """Answer a question for the page. `others` is as in `refits.checked_effects`."""
    found = refits.checked_effects(model, question, others)
    return {
        "by": found.by,
        "reference": found.reference,
        "description": found.description,
        "cautions": together(found.cautions),
        "command": _command(model, found),
        "refits": found.n_refits,
        "columns": found.tests.columns.tolist(),
        "terms": [
            {
                "term": term,
                "headline": headline,
                "tests": _rounded(tests.loc[:, "estimate":].to_numpy()),
                "clear": tests["topic"][is_clear(tests)].tolist(),
                "shaky": tests["topic"][is_shaky(tests)].tolist(),
            }
            for term, tests, headline in found.by_term()
        ],
    }


def _rounded(table: Floats) -> list[list[float | None]]:
    return [[None if np.isnan(x) else float(f"{x:.6g}") for x in row] for row in table.tolist()]
