"""Held-out likelihood by document completion."""

import numpy as np
from numpy.typing import NDArray

from ladle.core.inference import OwnAlpha, over_batches, sorted_words
from ladle.core.tokens import Batch
from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.model import Model
from ladle.runtime.progress import activity

_BATCH_CELLS = 1 << 22  # tokens x topics


@activity("Scoring")
def held_out_score(
    model: Model, corpus: Corpus, n_jobs: int | None, alpha: OwnAlpha = None
) -> float:
    """Return the log likelihood per token of half of each document, given the other half."""
    inference, word_topic = model.inference(), np.ascontiguousarray(model.topic_word().T)

    def score(batch: Batch, own: OwnAlpha) -> tuple[float, int]:
        batch = sorted_words(batch)
        is_seen = _first_half(batch)
        mixes, unseen = inference.batch_mixes(batch.kept(is_seen), own), batch.kept(~is_seen)
        owners, total = unseen.documents(), 0.0
        for start in range(0, len(owners), step):
            part = slice(start, start + step)
            total += np.log(
                np.einsum("tk,tk->t", mixes[owners[part]], word_topic[unseen.ids[part]])
            ).sum()
        return total, len(owners)

    step = max(1, _BATCH_CELLS // model.n_topics)
    total, n_scored = np.sum(over_batches(score, corpus, alpha, n_jobs), axis=0)
    if not n_scored:
        raise LadleError(
            "None of these documents has a word that the model knows, so there is nothing to score."
        )
    return float(total / n_scored)


def _first_half(batch: Batch) -> NDArray[np.bool_]:
    """Return a random half of each document, rounded down, that depends on that document alone."""
    documents, starts = batch.documents(), np.cumsum(batch.lengths) - batch.lengths
    places = np.arange(len(documents)) - starts[documents]
    signatures = np.bincount(documents, batch.ids, len(starts)).astype(np.uint64)
    bits = (signatures[documents] << np.uint64(32)) + places.astype(np.uint64)
    for multiplier in (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(multiplier)
    order = np.argsort(documents << 32 | (bits >> np.uint64(32)).astype(np.int64), kind="stable")
    is_seen = np.empty(len(documents), bool)
    is_seen[order] = places < batch.lengths[documents] // 2
    return is_seen
