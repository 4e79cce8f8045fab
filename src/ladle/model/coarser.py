"""A model whose topics are another's themes. Each of its numbers is a sum of that one's.

Only the finer model is ever sampled, changed or stored, with a note of the level to read it at.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ladle.core.tree import Group, added
from ladle.model.fitted import Checks, Documents, Model
from ladle.model.outline import Outline


def as_read(model: Model) -> Model:
    """Return the model at the level that its outline names."""
    outline, groups = model.outline, model.theme_members
    if groups is None:
        return model
    into = theme_numbers(groups)
    labels = (outline.label(group) for group in groups)
    return replace(
        model,
        run=replace(
            model.run, other_fits=model.run.other_fits and model.run.other_fits.coarser(len(groups))
        ),
        alpha=replace(model.alpha, values=added(model.alpha.values[None], groups)[0]),
        word_sums=added(model.word_sums, groups),
        documents=model.documents
        and Documents(
            model.documents.corpus,
            into[model.documents.assignments],
            added(model.documents.sums, groups),
            features=model.documents.features,
        ),
        names={n: name for n, group in enumerate(groups) if (name := typed_name(model, group))},
        # Without the documents, the coherence of new lists of words can't be measured.
        coherence=model.coherence and dict.fromkeys(model.coherence, [np.nan] * len(groups)),
        checks=model.checks and _checks(model.checks, groups),
        topic_sums=model.topic_sums and tuple(added(model.topic_totals[None], groups)[0].tolist()),
        keywords=model.keywords.with_topics(into),
        outline=Outline(
            labels=tuple(replace(label, topics=(n,)) for n, label in enumerate(labels) if label)
        ),
        finer=model,
    )


def changed(model: Model, change: Callable[[Model], Model]) -> Model:
    """Make a change in the model that is stored, and read the result at the same level."""
    return as_read(change(model.finest))


def theme_numbers(groups: Sequence[Group]) -> Any:
    """Return each topic's theme."""
    themes = np.repeat(np.arange(len(groups), dtype=np.uint16), list(map(len, groups)))
    return themes[np.argsort(np.concatenate(groups))]


def typed_name(model: Model, theme: Group) -> str | None:
    """Return the name that the user gave a theme, or else its only topic."""
    if label := model.outline.label(theme, ["typed"]):
        return label.name
    return model.names.get(theme[0]) if len(theme) == 1 else None


def _checks(checks: Checks, groups: Sequence[Group]) -> Checks:
    def made_of(topics: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(n for n, group in enumerate(groups) if set(topics).issuperset(group))

    return replace(
        checks,
        n_led=tuple(added(np.array([checks.n_led]), groups)[0].tolist()),
        repeated=made_of(checks.repeated),
        indistinct=made_of(checks.indistinct),
        one_language=made_of(checks.one_language),
    )
