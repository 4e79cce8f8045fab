"""Makes a refinement's changes to a model's last state, from which a short run goes on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ladle.core.document_prior import NO_SOURCES, rounded
from ladle.core.keywords import NO_KEYWORDS
from ladle.core.priors import PRIOR_RANGE, Alpha
from ladle.core.random_keys import random_key
from ladle.core.tallies import Integers
from ladle.core.tokens import Batch, Tokens
from ladle.core.tree import Group
from ladle.corpus import lookup
from ladle.corpus.vectors import mean_direction
from ladle.errors import LadleError
from ladle.model import Model
from ladle.model.history import Refinement
from ladle.model.outline import NO_OUTLINE, Label, Outline
from ladle.runtime.progress import activity
from ladle.runtime.threads import count_threads, in_threads
from ladle.sampling.engine import ThreadEngine
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.layouts import Assignments
from ladle.sampling.plan import make_plan
from ladle.training.resuming import continued, next_run, recorded
from ladle.training.search.grouping import Grouping
from ladle.training.starting import StartingPoint

_FEWEST_SWEEPS = 10  # after a change, for the other topics to adjust
_MOST_SWEEPS = 100  # so that refining stays far quicker than a fit
_TRIES = 6  # at splitting a topic, of which the likeliest is kept
_LOOSE_SWEEPS = 20  # in which a try finds its two halves
_SETTLING_SWEEPS = 5  # under the real alpha, before tries are compared
_LOOSE_ALPHA = 0.5  # under a small alpha, a document would keep the half that it first drew


@activity("Making the changes")
def refined(
    model: Model, edits: Refinement, n_sweeps: int | None, n_jobs: int | None
) -> StartingPoint:
    usual = min(_MOST_SWEEPS, max(_FEWEST_SWEEPS, model.run.sweep // 4))
    # The trace begins anew, since the log joint is now of another model.
    run = next_run(model.run, n_sweeps, usual)
    start = replace(
        continued(model).with_new_run(run).with_changed_model(),
        history=replace(model.history, refinements=(*model.history.refinements, edits)),
    )
    if edits.replacements():
        start = _with_words(start, edits.replacements())
    start = recorded(start, "refine", model)
    numbers = np.array([edits.number_of(topic) for topic in range(model.n_topics)])
    # A merged topic takes the name of its lowest number that has one.
    names = {int(numbers[topic]): name for topic, name in sorted(model.names.items(), reverse=True)}
    owners = numbers[list(start.owners or range(model.n_topics))]
    start = replace(start, names=names, outline=_outline_after(edits, model.outline, numbers))
    start = _regrouped(start, np.arange(len(owners)), owners)
    for topic, _ in edits.split:
        start = _split(start, int(numbers[topic]), f"{topic} ({edits.labels[topic]})", n_jobs)
    n_topics = max(start.owners) + 1
    if model.alpha.is_symmetric and not model.alpha.is_learned:  # the user's one value stays
        shared = Alpha(np.full(n_topics, model.alpha.values[0]))
        start = replace(start, alpha=shared.among(np.array(start.owners)))
    return start if len(start.owners) > n_topics else replace(start, owners=())


def _outline_after(edits: Refinement, outline: Outline, numbers: Integers) -> Outline:
    """Keep the user's themes. A merged topic stays in its first part's, and a half by its other."""
    if not (outline.is_kept and outline.tree):
        return NO_OUTLINE
    tree, gone = outline.tree, {topic for group in edits.merged for topic in group[1:]}
    themes = [group for group in tree.cut(outline.n_themes) if not gone.issuperset(group)]
    for topic in sorted(gone):
        tree = tree.without(topic)
    tree = replace(tree, order=tuple(numbers[list(tree.order)].tolist()))
    for topic, half in edits.split:
        tree = tree.with_topic(half, after=int(numbers[topic]))

    def new_members(label: Label) -> Group:
        if label.source != "typed" and len(label.topics) == 1 and label.topics[0] in edits.labels:
            return ()  # it described a topic that is now another
        halves = [half for topic, half in edits.split if topic in label.topics]
        return tuple(sorted([*(int(numbers[k]) for k in label.topics if k not in gone), *halves]))

    return outline.regrouped(tree, len(themes), new_members)


def _with_words(start: StartingPoint, replacements: dict[str, str | None]) -> StartingPoint:
    assert start.assignments is not None
    old = start.corpus
    corpus, into = lookup.with_replacements(old, replacements)
    others = start.run.other_fits and start.run.other_fits.with_words(into)
    return replace(
        start,
        corpus=corpus,
        run=replace(start.run, other_fits=others),
        eta=start.eta.with_words(into),
        assignments=start.assignments[(into >= 0)[old.words]],
        keywords=start.keywords.with_words(into),
        history=replace(start.history, columns=start.history.columns or tuple(old.vocabulary)),
    )


def _regrouped(start: StartingPoint, into: Integers, owners: Integers) -> StartingPoint:
    """Move subtopic p into subtopic `into[p]`, which belongs to topic `owners[into[p]]`."""
    kept = np.unique(into)
    firsts = kept[np.unique(owners[kept], return_index=True)[1]]
    order = np.concatenate([firsts, np.setdiff1d(kept, firsts)])
    numbers = np.zeros(len(owners), np.uint16)
    numbers[order] = np.arange(len(order))
    alpha = np.bincount(numbers[into], start.alpha.values).clip(*PRIOR_RANGE)
    return replace(
        start,
        alpha=replace(start.alpha, values=alpha),
        assignments=numbers[into][start.assignments],
        keywords=start.keywords.with_topics(numbers[into]),
        owners=tuple(owners[order].tolist()),
    )


def _split(start: StartingPoint, topic: int, called: str, n_jobs: int | None) -> StartingPoint:
    """Split a topic. The half with more of its keywords, or else the larger, keeps its name."""
    owners = np.array(start.owners)
    start = _regrouped(start, np.where(owners == topic, topic, range(len(owners))), owners)
    assert start.assignments is not None
    is_its = start.assignments == topic
    if np.count_nonzero(is_its) < 2:
        raise LadleError("Topic {called} holds too few tokens to be split.", called=called)
    words, lengths = Batch(start.corpus.words, np.diff(start.corpus.offsets)).kept(is_its)
    part = Tokens(words, np.cumsum([0, *lengths[lengths > 0]]), start.corpus.n_words)
    values = np.append(start.alpha.values, 0)
    values[[topic, -1]] = values[topic] / 2
    alpha, is_led = replace(start.alpha, values=values), 2 * lengths > np.diff(start.corpus.offsets)
    if start.languages and is_led.sum() > 1:  # by words, its halves would be its languages
        half = _halves_by_vectors(start, is_led, topic).repeat(lengths)
    else:
        half = _halves_by_words(start, part, Alpha(values[[topic, -1]]), topic, n_jobs)
    is_keyword = np.isin(words, start.keywords.by_topic.get(topic, ()))
    stays = np.bincount(half[is_keyword] if is_keyword.any() else half).argmax()
    assignments = np.array(start.assignments, np.uint16)
    assignments[is_its] = np.where(half == stays, topic, len(start.alpha))
    owners = np.array([*start.owners, max(start.owners) + 1])
    return _regrouped(
        replace(start, alpha=alpha, assignments=assignments), np.arange(len(owners)), owners
    )


def _seed_for(start: StartingPoint, topic: int, number: int) -> int:
    return random_key(start.settings.seed, f"split {start.run.sweep} {topic} {number}") % 2**64


def _halves_by_words(
    start: StartingPoint, part: Tokens, alpha: Alpha, topic: int, n_jobs: int | None
) -> Assignments:
    """Return a half for each of the topic's tokens, from the likeliest of several short chains."""
    plan, loose = make_plan(part, 2, "dense"), Alpha(np.full(2, _LOOSE_ALPHA))

    def attempt(number: int) -> tuple[float, Assignments]:
        seed = _seed_for(start, topic, number)
        halves = EngineChain(part, plan, loose, start.eta, seed, ThreadEngine(1))
        halves.sweep(_LOOSE_SWEEPS)
        halves.set_priors(alpha, start.eta)
        halves.sweep(_SETTLING_SWEEPS)
        return halves.log_joint(halves.tally()), halves.assignments()

    tries = in_threads(attempt, range(_TRIES), count_threads(n_jobs))
    return max(tries, key=lambda tried: tried[0])[1]


def _halves_by_vectors(start: StartingPoint, is_led: NDArray[np.bool_], topic: int) -> Assignments:
    """Return a half for each document. Those that the topic doesn't lead get the first."""
    assert start.features is not None
    led, features = start.corpus.tokens_at(np.flatnonzero(is_led)), start.features.at(is_led)
    vectors = features.vectors.copy()
    for language in np.unique(features.languages):  # within one topic, its mean is no subject
        own = vectors[features.languages == language].astype(np.float64)
        vectors[features.languages == language] = rounded(own, mean_direction(own))
    features = NO_SOURCES.unknown(len(led))._replace(vectors=vectors)
    grouping = Grouping(led, features, NO_KEYWORDS, 2, _seed_for(start, topic, 0))
    _, groups = max(map(grouping.start, range(_TRIES)), key=lambda tried: tried[0])
    halves = np.zeros(len(is_led), np.uint16)
    halves[is_led] = grouping.assignments(groups)[led.offsets[:-1]]
    return halves
