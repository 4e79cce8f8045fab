"""The page's sentences about this model."""

from collections.abc import Mapping
from typing import Any

from ladle.corpus import Corpus
from ladle.evaluate.recurrence import HIGH_FROM, LOW_BELOW
from ladle.locales import NOTHING, Sentence, say, together
from ladle.model import Model

_NEAR_DUPLICATE, _TINY_SHARE = 0.8, 0.05  # a cosine; a fraction of an even share
_MOSTLY_KEYWORDS = 0.5


def identity(model: Model, key: str, summary: Mapping[str, Any]) -> Sentence:
    """Which model a download is from."""
    n_topics, n_documents, seed = model.n_topics, summary["documents"], model.settings.seed
    return say(
        "Ladle model {key}: {n_topics} topics, {n_documents:,} documents, seed {seed}.",
        key=key[:8],
        n_topics=n_topics,
        n_documents=n_documents,
        seed=seed,
    )


def flags(row: Mapping[Any, Any], n_topics: int, keyword_share: float) -> Sentence:
    found = []
    if keyword_share >= _MOSTLY_KEYWORDS:
        found.append(
            say(
                "It holds little besides its keywords, which are {keyword_share:.0%} of "
                "its tokens.",
                keyword_share=keyword_share,
            )
        )
    if row["share"] < _TINY_SHARE / n_topics:
        found.append(say("It holds almost no words."))
    if row["reliability"] < LOW_BELOW:
        found.append(say("It may not come back under another seed."))
    # In short texts even a good topic's words seldom meet, so one that comes back is not flagged.
    if row["npmi"] < 0 and not row["reliability"] >= HIGH_FROM:
        found.append(
            say("Its top words seldom appear in the same document, so it may not be one theme.")
        )
    if row["similarity"] >= _NEAR_DUPLICATE:
        other = row["closest"]
        found.append(say("It is nearly a duplicate of topic {other}.", other=other))
    return together(found)


def reading(summary: Mapping[str, Any]) -> list[tuple[Sentence, str]]:
    removed = summary.get("removed_tokens", {})
    counts = {
        say("Rows read"): summary.get("rows"),
        say("Blank rows"): summary.get("blank_rows") or None,
        say("Files skipped"): len(summary.get("skipped", ())) or None,
        say("Documents"): summary["documents"],
        say("Used"): summary["documents"] - summary["empty"],
        say("Empty"): summary["empty"],
        say("Duplicated, and kept"): summary["duplicates"],
        say("Duplicated, and left out"): summary.get("dropped_duplicates"),
        say("Tokens kept"): summary["tokens"],
        say("Tokens removed as stop words or too short"): removed.get("stop_words"),
        say("Tokens removed as too rare or too common"): removed.get("frequency"),
    }
    rows = [(name, f"{count:,}") for name, count in counts.items() if count is not None]
    if words := summary.get("removed_words"):
        rows.append((say("Commonest words removed"), " ".join(words)))
    return rows


def texts_kept(corpus: Corpus) -> Sentence:
    """A note, if the model has only the beginnings of some texts."""
    n_missing = sum(block.rows for block in corpus.texts.blocks if not block.data)
    if not n_missing or not corpus.excerpts:
        return NOTHING
    return say(
        "The model has at most the first 300 characters of {n_missing:,} documents.",
        n_missing=n_missing,
    )
