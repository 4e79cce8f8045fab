"""What the verdict needs from the documents. A model that is saved without them keeps it."""

import numpy as np
import pandas as pd

from ladle.core.tallies import Integers
from ladle.evaluate import held_out
from ladle.evaluate.agreement import with_own_codes
from ladle.evaluate.distinct_text import distinct_text
from ladle.model import Checks, CodesFound, Model
from ladle.runtime.progress import activity
from ladle.text.several_languages import identified, several_languages

_MOSTLY_REPEATED = 0.75  # of a topic's tokens
_LEAST_JUDGED = 20  # tokens of a topic in the sample, to say that it is repeated
_LANGUAGE_TEXTS = 3000  # whose languages are found
_LEAST_OTHER_LANGUAGES = 0.15  # of the texts; fewer don't stand in the way of the subjects


def checks_of(model: Model) -> Checks | None:
    """Measure the verdict's evidence. None if an earlier release saved the model without it."""
    if model.documents is None:
        return model.checks
    return model.cached(_measured)


@activity("Checking the topics")
def _measured(model: Model) -> Checks:
    documents, random = model.require_documents(), np.random.default_rng(0)
    text = distinct_text(model, random)
    evidence, n_tested, indistinct = held_out.check_topics(model, text, random)
    if documents.features and model.sources.has_vectors and not model.sources.word_vectors:
        # Their prior was learned from both halves, so the first figure is too high on junk.
        evidence = held_out.check_vectors(text, documents.features, random)
    rows = np.flatnonzero(model.is_placed)
    top_topics = model.top_topics
    is_repeated = (text.repeated_shares >= _MOSTLY_REPEATED) & (text.n_sampled >= _LEAST_JUDGED)
    # A run that was stopped in the search has no topics to find the codes with.
    agreed = None if model.run.is_searching else model.cached_with_codes(with_own_codes)
    return Checks(
        n_led=tuple(np.bincount(top_topics[rows], minlength=model.n_topics).tolist()),
        evidence=round(evidence, 2),
        n_tested=n_tested,
        repeated_share=round(float(text.n_repeated.sum() / text.n_sampled.sum()), 4),
        repeated=tuple(np.flatnonzero(is_repeated).tolist()),
        indistinct=tuple(indistinct.tolist()),
        one_language=_topics_of_one_language(model, random.permutation(rows), top_topics),
        codes=CodesFound(agreed.n_documents, agreed.accuracy, agreed.kappa) if agreed else None,
    )


def _topics_of_one_language(model: Model, rows: Integers, top_topics: Integers) -> tuple[int, ...]:
    """The topics whose texts are nearly all in one language, where the corpus has several."""
    corpus, rows = model.require_documents().corpus, np.sort(rows[:_LANGUAGE_TEXTS])
    if corpus.excerpts:
        texts = [corpus.excerpts[row] for row in rows]
    else:
        ends = zip(corpus.offsets[rows], corpus.offsets[rows + 1], strict=True)
        texts = [" ".join(corpus.vocabulary[corpus.words[start:end][:30]]) for start, end in ends]
    languages = (model.steps and model.steps.languages) or several_languages(texts)
    table = pd.crosstab(top_topics[rows], pd.Series(identified(texts, languages)))
    if table.empty:
        return ()
    counts = table.to_numpy()
    sizes = counts.sum(axis=1)
    other_shares = 1 - counts.sum(axis=0)[counts.argmax(axis=1)] / counts.sum()
    expected, observed = sizes * other_shares, sizes - counts.max(axis=1)
    is_apart = (
        (other_shares >= _LEAST_OTHER_LANGUAGES) & (expected >= 5) & (observed <= expected / 4)
    )
    return tuple(table.index[is_apart].tolist())
