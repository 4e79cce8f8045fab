"""The page's shares by group and over time, and the differences between groups."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ladle.core.tallies import Floats
from ladle.corpus.dates import AmbiguousDatesError
from ladle.corpus.variables import MOST_EXAMINED, column_of, leading_columns, ranks_of
from ladle.errors import LadleError
from ladle.evaluate import prevalence
from ladle.evaluate.clusters import Clusters, clusters_for
from ladle.evaluate.effects import (
    HOLDS_FROM,
    SIGNIFICANT,
    Question,
    cautions,
    description,
    effects,
    outcome,
)
from ladle.evaluate.groups import Groups, circular, groups_in, holds_the_codes, stretches
from ladle.locales import NOTHING, Sentence, listed, say, together
from ladle.model import Model
from ladle.readers.intake import SOURCE
from ladle.report import commands, privacy
from ladle.studies import refits

_MOST_COLUMNS, _MOST_CATEGORIES, _MOST_CELLS = 12, 50, 100_000
_MOST_COMPARED, _MOST_LEVELS = 4, 25  # columns whose differences are shown unasked
N_REFITS = 3


class Shown(NamedTuple):
    groups: Groups
    clusters: Clusters


def chosen(
    model: Model, cluster: Any = "auto", asked: Collection[str | None] = ()
) -> tuple[list[Shown], list[Sentence]]:
    """The columns that are worth showing, times first; and why any are left out.

    A column that may list people is shown only if it was `asked` for.
    """
    corpus, notes = model.require_documents("differences between groups").corpus, list[Sentence]()
    clusters_for(model, cluster)  # it must be right, even if no column is shown
    shown: list[Shown] = []
    left_out, private, cells = list[str](), list[str](), 0
    for groups in usable(model, notes):
        if groups.name not in asked and privacy.may_identify(groups, corpus):
            private.append(repr(groups.name))
            continue
        cells += len(groups.labels) * model.n_topics
        if shown and (len(shown) == _MOST_COLUMNS or cells > _MOST_CELLS):
            left_out.append(repr(groups.name))
        else:
            shown.append(with_clusters(model, groups, cluster))
    for_room = say(
        "Shares by {names} are left out for room; ladle prevalence gives them.",
        names=listed(left_out, 10),
    )
    for_privacy = say(
        "Shares by {names} are left out, since the values may identify people; --show COLUMN "
        "adds them.",
        names=listed(private, 10),
    )
    notes += [note for note, names in ((for_room, left_out), (for_privacy, private)) if names]
    return shown, notes


def with_clusters(model: Model, groups: Groups, cluster: Any) -> Shown:
    return Shown(groups, clusters_for(model, cluster, groups.column))


def contents(
    model: Model, question: Question, show: Collection[str] | None, n_jobs: int | None
) -> tuple[dict[str, Any], list[Shown]]:
    """`show` has the columns that the user asked for. With None, only `question` is answered."""
    corpus = model.require_documents("differences between groups").corpus
    # A column that the user named must be right, even where the page could do without it.
    for given in (
        [question.controls] if isinstance(question.controls, str) else question.controls or ()
    ):
        column_of(corpus, given, "A control")
    asked = None if question.by is None else str(column_of(corpus, question.by, "by").name)
    shown, notes = ([], []) if show is None else chosen(model, question.cluster, [asked, *show])
    time = [groups.name for groups, _ in shown if groups.positions][:1]

    @cache
    def others() -> list[Model]:
        return list(refits.refits(model, N_REFITS, n_jobs)) if refits.are_cheap(model) else []

    differences = [] if asked is None else [difference(model, question, others)]
    for groups, _ in shown:
        is_comparable = groups.positions is None and len(groups.labels) <= _MOST_LEVELS
        if asked is None and is_comparable and len(differences) < _MOST_COMPARED:
            own = Question(
                groups.name,
                time if question.controls is None else question.controls,  # time is held equal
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
    groupings = [grouping(model, *each) for each in shown]
    return {"groupings": groupings, "differences": differences, "notes": notes}, shown


def usable(model: Model, notes: list[Sentence]) -> list[Groups]:
    """Columns of dates, then those of a few categories. `notes` gets why any is left out."""
    return sorted(_usable(model, notes), key=lambda groups: groups.positions is None)


def _usable(model: Model, notes: list[Sentence]) -> Iterator[Groups]:
    corpus = model.require_documents("comparing groups").corpus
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
        if holds_the_codes(model, column):
            notes.append(circular(name))
            continue
        try:
            groups = groups_in(model, column)
        except AmbiguousDatesError as error:
            notes.append(say("The column {name} is not charted. {error}", name=name, error=error))
            continue
        if groups.positions is None:
            is_few = 1 < len(groups.labels) <= min(_MOST_CATEGORIES, len(corpus) / 2)
            if is_few and all(len(str(label)) <= 80 for label in groups.labels):
                yield groups
        elif len(groups.positions) > 60:
            yield groups_in(model, column, "decade")
        elif len(groups.positions) > 1:
            yield groups


def grouping(model: Model, groups: Groups, clusters: Clusters) -> dict[str, Any]:
    shares = prevalence.shares_by(model, groups.codes, clusters)
    metadata = model.require_documents("groups").corpus.metadata
    return {
        "name": groups.name,
        "title": groups.title,
        "values": list(map(str, groups.labels)),
        "labels": list(map(str, groups.shown_labels)),
        "positions": groups.positions,
        "runs": groups.positions and stretches(groups.positions),
        "command": commands.prevalence(groups.name, groups.period, clusters.name)
        if clusters.name in (None, *metadata)
        else None,
        "isOrdered": bool(getattr(groups.column.dtype, "ordered", False))
        or ranks_of(groups.known) is not None,
        "description": prevalence.description(model, clusters, int(shares.documents.sum())),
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
    facts, by_term = table.attrs, dict(list(table.groupby("term", sort=False)))
    n_clear = {term: int((rows["q_value"] < SIGNIFICANT).sum()) for term, rows in by_term.items()}

    def clearest_first(term: Any) -> tuple[int, float]:
        return -n_clear[term], np.nan_to_num(by_term[term]["std_error"].mean(), nan=np.inf)

    def headline(term: Any) -> Sentence:
        """It names its own pair of groups, and says so if another pair differs."""
        found = outcome(by_term[term], facts["cluster"])
        if facts["reference"] is None:
            return found
        said = say(
            "{term} against {reference}: {found}",
            term=term,
            reference=facts["reference"],
            found=found,
        )
        others = [str(other) for other in by_term if n_clear[other] and not n_clear[term]]
        elsewhere = say(
            "But these groups do differ from {reference}: {others}.",
            reference=facts["reference"],
            others=listed(others, 10),
        )
        return together([said, elsewhere if others else NOTHING])

    return {
        "by": facts["by"],
        "reference": facts["reference"],
        "description": description(model, facts),
        "cautions": together(cautions(facts)),
        "command": _command(question, facts, n_refits),
        "refits": n_refits,
        "holdsFrom": HOLDS_FROM,
        "clearBelow": SIGNIFICANT,
        "columns": table.columns.tolist(),
        "terms": [
            [term, headline(term), _rounded(by_term[term].loc[:, "estimate":].to_numpy())]
            for term in sorted(by_term, key=clearest_first)
        ],
    }


def _rounded(table: Floats) -> list[list[float | None]]:
    return [[None if np.isnan(x) else float(f"{x:.6g}") for x in row] for row in table.tolist()]
