"""What a model keeps of its documents when it is saved or shown without them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ladle.core.tallies import Integers
from ladle.core.tokens import Tokens
from ladle.evaluate.coherence import N_WORDS, Scores, by_documents, by_windows
from ladle.evaluate.topics import top_words, top_words_in
from ladle.evaluate.verdict_evidence import checks_of
from ladle.model import Model
from ladle.model.code_totals import CodeTotals
from ladle.model.history import History, Stage
from ladle.runtime.progress import activity

# These hold text, file names, or words that are not in the vocabulary.
_QUOTING_FACTS = (
    "sample",
    "placeholders",
    "no_answers",
    "skipped",
    "notes",
    "removed_words",
    "pruned_words",
)


def coherence_of(model: Model, measure: str) -> list[float]:
    return (model.coherence or model.cached(_MEASURED[measure]))[measure]


def _measured(coherence: Callable[[Integers, Tokens], Scores], model: Model) -> Scores:
    documents = model.require_documents()
    if model.languages is None or documents.features is None:
        return coherence(top_words(model, N_WORDS), documents.corpus)
    # Words of two languages never meet, so each language is scored on its own texts.
    scores, weights = [], []
    for language, tokens in enumerate(model.languages.sums(model.word_sums)):
        texts = documents.corpus.tokens_at(np.flatnonzero(documents.features.languages == language))
        if len(texts.words):
            scores.append(coherence(top_words_in(model, language, N_WORDS), texts))
            weights.append(tokens + 1)
    return {
        name: np.average([own[name] for own in scores], axis=0, weights=weights).tolist()
        for name in scores[0]
    }


_MEASURED = dict.fromkeys(("npmi", "umass"), partial(_measured, by_documents)) | {
    "c_v": partial(_measured, by_windows)
}


def summary_of(model: Model) -> dict[str, Any]:
    return model.summary or model.require_documents().corpus.summary()


def shareable_summary(model: Model) -> dict[str, Any]:
    return {name: fact for name, fact in summary_of(model).items() if name not in _QUOTING_FACTS}


def shareable_history(model: Model) -> History:
    return replace(model.history, stages=tuple(map(Stage.without_file_names, model.history.stages)))


@activity("Measuring the topics")
def without_documents(model: Model, code_totals: CodeTotals | None) -> Model:
    return replace(
        model,
        documents=None,
        steps=model.steps and model.steps.within(set(model.vocabulary)),
        summary=shareable_summary(model),
        coherence={measure: coherence_of(model, measure) for measure in _MEASURED},
        checks=checks_of(model),
        topic_sums=tuple(model.topic_totals.tolist()),
        withholds_documents=False,
        history=shareable_history(model),
        coding=None,
        code_totals=code_totals,
    )
