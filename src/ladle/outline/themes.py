"""A model's themes at any level: their topics, names, sizes and reliability."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ladle.core.document_prior import lengths_of
from ladle.core.priors import posterior_mixes
from ladle.core.tallies import Floats
from ladle.core.tree import MOST_TOPICS_IN_TREE, Group, MeanVectors, Tree, added, build_tree
from ladle.errors import LadleError, whole_number
from ladle.evaluate import columns
from ladle.evaluate.matching import N_WORDS
from ladle.evaluate.reliability import HIGH_FROM, reliability_of, source_of_reliability
from ladle.evaluate.tables import Table
from ladle.evaluate.topics import NAME_WORDS, best
from ladle.locales import NOTHING, Message, say
from ladle.model import Model
from ladle.model.coarser import as_read, typed_name
from ladle.model.fitted import NoDocumentsError
from ladle.runtime.memory import pieces

_FEWEST_THEMES, _MOST_THEMES = 4, 12  # of the default level, which must fit a slide
_AS_GOOD = 0.02  # where no level's mean reliability is high, those this near to the best will do


def fresh_tree(model: Model) -> Tree | None:
    if model.n_topics > MOST_TOPICS_IN_TREE:
        return None
    return build_tree(model.counts, _mean_vectors(model), len(model.sources.codes))


def _mean_vectors(model: Model) -> MeanVectors | None:
    if not (model.documents and model.documents.features and model.sources.has_vectors):
        return None
    sums = np.zeros((model.n_topics, len(model.sources.mean_vector)))
    sizes = np.full(model.n_topics, 1e-9)
    for rows, piece in pieces(model.documents.features.vectors):
        vectors = piece.astype(np.float64)
        mixes = model.mixes(rows) * vectors.any(axis=1, keepdims=True)
        sums, sizes = sums + mixes.T @ (vectors / lengths_of(vectors)), sizes + mixes.sum(axis=0)
    return MeanVectors(sums / sizes[:, None], sizes)


def with_tree(model: Model) -> Model:
    """Return the model that was sampled, with a tree and a default level if it lacks them."""
    model = model.finest
    if model.n_topics > MOST_TOPICS_IN_TREE:
        raise LadleError(
            "Themes are found among up to {most} topics, and this model has {n:,}.",
            most=MOST_TOPICS_IN_TREE,
            n=model.n_topics,
        )
    return model if model.outline.tree else model.cached_with_codes(with_fresh_tree)


def with_fresh_tree(model: Model) -> Model:
    tree = fresh_tree(model)
    assert tree
    outline = replace(model.outline, tree=tree, n_themes=_default_level(model, tree))
    return model.with_outline(outline)


def _default_level(model: Model, tree: Tree) -> int:
    """Choose, of the levels whose themes come back, the nearest to the root of twice K."""
    n_codes = len(model.sources.codes)
    n_free = model.n_topics - n_codes
    most = min(_MOST_THEMES, -(-n_free // 2))
    levels = n_codes + np.arange(min(_FEWEST_THEMES, most), most + 1)
    found = np.array([reliability(model, tree.cut(n)).mean() for n in levels.tolist()])
    least = min(HIGH_FROM, found.max() - _AS_GOOD)
    levels = levels[~(found < least)]  # if it is unknown, all are kept
    return int(levels[np.abs(levels - n_codes - np.sqrt(2 * n_free)).argmin()])


def level_of(model: Model, n: Any = None) -> int:
    """Check a number of themes. With none, give the level that the model is read at or shown at."""
    model = with_tree(model)
    if n is None:
        return model.outline.read_as or model.outline.n_themes
    fewest = min(len(model.sources.codes) + 1, model.n_topics)  # each code is a theme of its own
    return whole_number(n, say("The number of themes"), fewest, model.n_topics)


def themes_at(model: Model, n: Any = None) -> list[Group]:
    tree = with_tree(model).outline.tree
    assert tree
    return tree.cut(level_of(model, n))


def coarser(model: Model, n: Any = None) -> Model:
    """Return a model of the themes at this level."""
    n, model = level_of(model, n), with_tree(model)
    read_as = None if n == model.n_topics else n
    outline = replace(
        model.outline, read_as=read_as, is_kept=model.outline.is_kept or bool(read_as)
    )
    return as_read(model.with_outline(outline))


def _known_words(_: Model) -> dict[Group, list[int]]:
    return {}


def top_words_of(model: Model, theme: Group) -> list[int]:
    if theme not in (known := model.cached(_known_words)):
        counts = model.counts[list(theme)].sum(axis=0) + model.eta.of(slice(None))
        known[theme] = best(counts.round(9), N_WORDS).tolist()
    return known[theme]


def reliability(model: Model, themes: Sequence[Group]) -> Floats:
    """Measure themes as topics are measured, against as many themes of each other fit."""
    others = model.run.other_fits
    if others and len(themes) < model.n_topics:
        others = others.coarser(len(themes))
    return reliability_of([top_words_of(model, theme) for theme in themes], others)


def name_of(model: Model, theme: Group) -> str:
    label = model.outline.label(theme)
    words = model.vocabulary[top_words_of(model, theme)[:NAME_WORDS]]
    return typed_name(model, theme) or (label.name if label else ", ".join(words))


def n_answered(model: Model) -> int:
    """Return the base of the texts that themes lead. It has the answers with no word left too."""
    if model.documents:
        return model.documents.corpus.row_counts.answered
    assert model.checks and model.summary
    return int(model.summary.get("answered", sum(model.checks.n_led)))


def n_led(model: Model, themes: Sequence[Group]) -> list[int]:
    """Count the documents that each theme leads. Without them, add up those of its topics."""
    if model.documents is None:
        if model.checks is None:
            raise NoDocumentsError(
                "This model was saved without its documents, and this needs them."
            )
        return list(added(np.array([model.checks.n_led]), themes)[0].tolist())
    counts = np.zeros(len(themes), np.int64)
    for rows, sums in pieces(model.documents.sums):
        alpha = added(np.atleast_2d(model.alpha_at(rows)), themes)
        tops = posterior_mixes(added(sums, themes), alpha, model.n_states).argmax(axis=1)
        counts += np.bincount(tops[model.is_placed[rows]], minlength=len(themes))
    return list(counts.tolist())


def theme_table(model: Model, n: Any = None) -> Table:
    themes, model = themes_at(model, n), with_tree(model)
    called, shares = [name_of(model, theme) for theme in themes], model.shares()
    shares = added(shares[None], themes)[0]
    found = {
        columns.THEME: range(len(themes)),
        columns.NAME: called,
        columns.SHARE: shares,
        columns.MEMBERS: list(map(list, themes)),
        columns.RELIABILITY: reliability(model, themes),
        columns.WORDS: [model.vocabulary[top_words_of(model, theme)].tolist() for theme in themes],
    }
    if not model.has_codes and (model.documents or model.checks):
        found[columns.N_LED] = n_led(model, themes)
    is_known = not np.isnan(found[columns.RELIABILITY]).all()
    return Table(say("Themes"), found, source_of_reliability(model) if is_known else NOTHING)


def for_readers(table: Table, model: Model) -> Table:
    """Leave out what is unknown, and a share of words where it could be taken for a count."""
    shown = {c: v for c, v in table.columns.items() if c != columns.SHARE or not model.has_codes}
    return table._replace(columns=shown).filled()


def caption(model: Model) -> Message:
    """Say what a picture of the themes counts."""
    if model.documents is None:
        return say("A theme's texts are those that one of its topics leads. Each text counts once.")
    return say(
        "A theme's texts are those in which it has more of the words than any other theme, so each "
        "text counts once. Its topics' own counts need not add up to that."
    )
