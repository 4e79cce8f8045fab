"""A row of evidence for each topic, and what a model keeps of it when its documents go."""

from dataclasses import replace
from typing import Any

import pandas as pd

from ladle.evaluate.checks import checks_of
from ladle.evaluate.coherence import N_WORDS, coherence
from ladle.evaluate.likeness import nearest
from ladle.evaluate.recurrence import reliability, support
from ladle.evaluate.topics import names, top_words
from ladle.model import Model
from ladle.model.history import History, Stage
from ladle.runtime.progress import activity

# These hold text, file names, or words that are not in the vocabulary.
_QUOTING_FACTS = ("sample", "placeholders", "skipped", "notes", "removed_words")


def coherence_of(model: Model) -> dict[str, list[float]]:
    return model.coherence or coherence(
        top_words(model, N_WORDS), model.require_documents("coherence").corpus
    )


def summary_of(model: Model) -> dict[str, Any]:
    return model.summary or model.require_documents("a summary").corpus.summary()


def shareable_summary(model: Model) -> dict[str, Any]:
    return {name: fact for name, fact in summary_of(model).items() if name not in _QUOTING_FACTS}


def shareable_history(model: Model) -> History:
    return replace(model.history, stages=tuple(map(Stage.without_file_names, model.history.stages)))


@activity("Measuring the topics")
def without_documents(model: Model) -> Model:
    return replace(
        model,
        documents=None,
        steps=model.steps and model.steps.within(set(model.vocabulary)),
        summary=shareable_summary(model),
        coherence=coherence_of(model),
        checks=checks_of(model),
        withholds_documents=False,
        history=shareable_history(model),
    )


@activity("Measuring the topics")
def diagnostics(model: Model, near: tuple[Any, Any] | None = None) -> pd.DataFrame:
    """With one topic there is no other, and `closest` is -1. `near` is `nearest`, if at hand."""
    top, weights = top_words(model, N_WORDS), 1 / model.masses
    in_all = weights @ model.counts + weights.sum() * model.eta.of(slice(None))
    exclusivity = model.probabilities(top) / in_all[top]
    others, alike = near or nearest(model, 1)
    return pd.DataFrame(
        {
            "topic": range(model.n_topics),
            "name": names(model),
            "share": model.shares(),
            **coherence_of(model),
            "exclusivity": exclusivity.mean(axis=1),
            "closest": others[:, 0] if model.n_topics > 1 else -1,
            "similarity": alike.max(axis=1, initial=0),
            "support": support(model),
            "reliability": reliability(model),
        }
    )
