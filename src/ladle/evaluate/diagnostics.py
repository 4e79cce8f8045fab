"""A row of evidence for each topic, and what a model keeps of it when its documents go."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ladle.evaluate.coherence import N_WORDS, coherence
from ladle.evaluate.recurrence import support
from ladle.evaluate.topics import names, similarities, top_words
from ladle.model import Model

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


def without_documents(model: Model) -> Model:
    return replace(
        model,
        documents=None,
        steps=model.steps and model.steps.within(set(model.vocabulary)),
        summary=shareable_summary(model),
        coherence=coherence_of(model),
        withholds_documents=False,
    )


def diagnostics(model: Model) -> pd.DataFrame:
    """With one topic there is no other, and `closest` is -1."""
    topic_word, top = model.topic_word(), top_words(model, N_WORDS)
    exclusivity = np.take_along_axis(topic_word, top, axis=1) / topic_word.sum(axis=0)[top]
    alike = similarities(topic_word, topic_word)
    np.fill_diagonal(alike, -1)
    return pd.DataFrame(
        {
            "topic": range(model.n_topics),
            "name": names(model),
            "share": model.shares(),
            **coherence_of(model),
            "exclusivity": exclusivity.mean(axis=1),
            "closest": alike.argmax(axis=1) if model.n_topics > 1 else -1,
            "similarity": alike.max(axis=1).clip(0),
            "support": support(model),
        }
    )
