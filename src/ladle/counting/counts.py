"""Counts the texts, or the respondents, that have each code."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Integers
from ladle.corpus import Corpus
from ladle.corpus.base import RowCounts
from ladle.corpus.coding import UNJUDGED
from ladle.corpus.variables import column_of, levels_of, weights_of
from ladle.counting import estimates
from ladle.counting.estimates import Base, Evidence, Shares
from ladle.counting.features import counted_documents
from ladle.counting.predictor import own_probabilities
from ladle.counting.sample import sample_of
from ladle.errors import LadleError
from ladle.evaluate.groups import Groups, groups_in
from ladle.evaluate.topics import names
from ladle.locales import option, say
from ladle.model import Model
from ladle.model.code_totals import CodeTotal, CodeTotals, Design
from ladle.options.groups import Question
from ladle.readers.formats.text_column import plain
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity

ALL = "(all)"  # the only group, where none is asked for


class Scope(NamedTuple):
    """What a count is of."""

    sizes: Integers  # of each group, in texts or respondents
    totals: Floats  # the same, weighted
    groups: Groups | None = None
    per: str | None = None
    weights: str | None = None
    rows: RowCounts | None = None  # of all the rows, whose answers are the base
    n_unweighted: int = 0  # texts that are left out for lack of a weight
    n_anonymous: int = 0  # texts with no value of `per`, each of which counts as a respondent
    n_unplaced: int = 0  # answers that count for no topic, since they have no word left

    @property
    def labels(self) -> list[Any]:
        return self.groups.labels if self.groups else [ALL]


class Counts(NamedTuple):
    scope: Scope
    names: list[str]  # of the codes, or else of the topics
    shares: list[Shares]  # for each of those
    design: Design | None  # None if they are topics
    earlier: "Counts | None" = None  # the model's own texts, if these are new ones


def scope_of(corpus: Corpus, question: Question) -> tuple[Scope, Base]:
    """Check a question. Ask before anything slow."""
    weights, groups, people, per = weights_of(corpus, question.weights), None, None, None
    is_counted = corpus.is_answered
    n_unweighted = int(np.sum(is_counted & np.isnan(weights.values)))
    if not (is_counted := is_counted & ~np.isnan(weights.values)).any():
        raise LadleError("There is no text to count.")
    if question.by is not None:
        column = column_of(corpus, question.by, option("by"))
        groups = groups_in(is_counted, column, question.period, question.dayfirst, question.periods)
    elif question.period is not None or question.periods is not None:
        raise LadleError("Periods need a column of dates. Name it with {option[by]}.")
    n_anonymous = 0
    if question.per is not None:
        column = column_of(corpus, question.per, option("per"), "respondent")
        levels, per = levels_of(column)[0], str(column.name)
        people = np.where(levels < 0, len(corpus) + np.arange(len(corpus)), levels)
        n_anonymous = int(np.sum(is_counted & (levels < 0)))
    codes, n_groups = (groups.codes, len(groups.labels)) if groups else (is_counted - 1, 1)
    base = Base.of(codes, n_groups, people, weights.values)
    scope = Scope(
        base.sizes(),
        base.total_weights(),
        groups,
        per,
        weights.name or None,
        corpus.row_counts,
        n_unweighted,
        n_anonymous,
    )
    return scope, base


@activity("Counting")
def count(model: Model, question: Question) -> Counts:
    """Count the model's own documents: by their codes, or else by their top topics."""
    if model.documents is None and _is_plain(question) and (model.code_totals or model.checks):
        return _stored(model)
    corpus = model.require_documents().corpus
    scope, base = scope_of(corpus, question)
    if not model.has_codes:
        return _of_topics(model, scope, base, np.where(model.is_placed, model.top_topics, -1))
    _require_room(base, len(model.code_names()))
    shares = [
        estimates.corrected(base, evidence)
        if evidence.probabilities.any()
        else estimates.without_margin(np.full(base.n_groups, np.nan))
        for evidence in evidence_at(model, base.rows)
    ]
    return Counts(scope, model.code_names(), shares, design_of(model))


def _is_plain(question: Question) -> bool:
    return all(given is None for given in (question.by, question.per, question.weights))


def _require_room(base: Base, n_codes: int) -> None:
    require_memory(300 * base.n_groups * n_codes, say("This table"), say("Use fewer groups."))


def _of_topics(model: Model, scope: Scope, base: Base, tops: Integers) -> Counts:
    """Count by each document's top topic, which is -1 if it has none."""
    _require_room(base, n_topics := model.n_topics)
    is_placed = (tops := tops[base.rows]) >= 0
    units, topics = np.divmod(np.unique((base.units * n_topics + tops)[is_placed]), n_topics)
    sums = np.zeros((n_topics, base.n_groups))
    np.add.at(sums, (topics, base.groups[units]), base.weights[units])
    shares = [estimates.without_margin(shares) for shares in sums / base.total_weights()]
    return Counts(scope._replace(n_unplaced=int(np.sum(~is_placed))), names(model), shares, None)


def evidence_at(model: Model, rows: Integers) -> Iterator[Evidence]:
    """Yield what is known of each code in these documents."""
    assert model.coding
    coded, (weights, strata) = model.coding.rows, sample_of(model)
    for code, probabilities in enumerate(own_probabilities(model).T):
        marks, own_weights = np.full(len(strata), UNJUDGED, np.int8), np.zeros(len(strata))
        marks[coded], own_weights[coded] = model.coding.marks[:, code], weights[:, code]
        is_sampled = np.bincount(strata, own_weights) > 0
        yield Evidence(
            probabilities[rows].astype(float),
            marks[rows],
            own_weights[rows],
            is_sampled[strata[rows]],
        )


def of_new_texts(
    model: Model, question: Question, scope: Scope, base: Base, values: NDArray[Any]
) -> Counts:
    """Count other texts, from their probabilities; or else from their top topics."""
    is_own = model.documents is not None and _can_ask_again(model.documents.corpus, question)
    again = Question(per=question.per, weights=question.weights) if is_own else Question()
    earlier = count(model, again) if model.documents or model.code_totals or model.checks else None
    if not model.has_codes:
        return _of_topics(model, scope, base, values)._replace(earlier=earlier)
    _require_room(base, values.shape[1])
    columns: Iterable[Floats] = (own if own.any() else own + np.nan for own in values[base.rows].T)
    shares = [estimates.predicted(base, own) for own in columns]
    return Counts(scope, model.code_names(), shares, design_of(model), earlier)


def of_probabilities(model: Model, probabilities: Floats) -> Counts:
    """Count other texts in all, with no question."""
    base = Base.of(np.zeros(len(probabilities), np.int64), 1, None, np.ones(len(probabilities)))
    return of_new_texts(
        model, Question(), Scope(base.sizes(), base.total_weights()), base, probabilities
    )


def _can_ask_again(corpus: Corpus, question: Question) -> bool:
    """Tell whether the model's own texts have the columns that new ones are counted with."""
    own = set(map(plain, corpus.metadata.columns))
    given = (column for column in (question.per, question.weights) if column is not None)
    return all(isinstance(column, str) and plain(column) in own for column in given)


def design_of(model: Model) -> Design:
    if model.code_totals:
        return model.code_totals.design
    assert model.coding
    coding, is_counted, sample = model.coding, counted_documents(model), sample_of(model)
    facts = model.require_documents().corpus.facts
    sampled = coding.rows[sample.is_sampled]
    claimed = [draw.rows for draw in coding.draws if draw.is_claimed]
    is_unsampled = is_counted & ~np.isin(sample.strata, sample.strata[sampled])
    return Design(
        n_texts=int(is_counted.sum()),
        n_dropped=facts.dropped_duplicates or 0,
        n_coded=int(is_counted[coding.rows].sum()),
        n_sampled=len(sampled),
        n_claimed=len(np.intersect1d(sampled, np.concatenate([sampled[:0], *claimed]))),
        n_unsampled=int(is_unsampled.sum()),
        are_passages=bool(facts.split),
    )


def overall(model: Model) -> Counts:
    return model.cached_with_codes(_overall)


def _overall(model: Model) -> Counts:
    return count(model, Question())


def totals_of(model: Model) -> CodeTotals | None:
    """Return what a model keeps of its codes when it is saved without its documents."""
    if not (model.coding and model.has_codes):
        return model.code_totals
    counts, codes = overall(model), []
    for name, shares in zip(counts.names, counts.shares, strict=True):
        share, low, high = (None if np.isnan(own[0]) else float(own[0]) for own in shares[:3])
        codes.append(CodeTotal(name, share, low, high, int(shares.n_sampled[0])))
    return CodeTotals(design_of(model), tuple(codes))


def _stored(model: Model) -> Counts:
    rows = RowCounts.in_summary(model.summary or {})
    if totals := model.code_totals:
        sizes = np.array([totals.design.n_texts])
        shares = [
            Shares._make(
                [
                    *np.array([[code.share], [code.low], [code.high]], float),
                    np.array([code.n_sampled]),
                ]
            )
            for code in totals.codes
        ]
        scope = Scope(sizes, sizes.astype(float), rows=rows)
        return Counts(scope, model.code_names(), shares, totals.design)
    assert model.checks
    n_placed = sum(model.checks.n_led)
    sizes = np.array([rows.answered if rows else n_placed])
    shares = [estimates.without_margin(n_led / sizes) for n_led in model.checks.n_led]
    return Counts(
        Scope(sizes, sizes.astype(float), rows=rows, n_unplaced=max(0, int(sizes[0]) - n_placed)),
        names(model),
        shares,
        None,
    )
