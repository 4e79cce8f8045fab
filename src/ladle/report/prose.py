"""The page's sentences about this model."""

from collections.abc import Mapping
from typing import Any

from ladle.corpus import Corpus
from ladle.corpus.base import count_wordless
from ladle.locales import NOTHING, Message, say
from ladle.model import Model


def identity(model: Model, key: str, summary: Mapping[str, Any]) -> Message:
    """Say which model a download is from."""
    n_topics, n_documents, seed = model.n_topics, summary["documents"], model.settings.seed
    return say(
        "Ladle model {key}: {n_topics} topics, {n_documents:,} documents, seed {seed}.",
        key=key[:8],
        n_topics=n_topics,
        n_documents=n_documents,
        seed=seed,
    )


def reading(summary: Mapping[str, Any]) -> list[tuple[Message, str]]:
    removed = summary.get("removed_tokens", {})
    counts = {
        say("Rows read"): summary.get("rows"),
        say("Empty rows skipped"): summary.get("blank_rows") or None,
        say("Files skipped"): len(summary.get("skipped", ())) or None,
        say("Documents"): summary["documents"],
        say("Blank"): summary.get("blank"),
        say("No answer"): summary.get("no_answer") if summary.get("language") else None,
        say("Answered"): summary.get("answered") if summary.get("language") else None,
        say("With no word left"): count_wordless(summary),
        say("Duplicated, and kept"): summary["duplicates"],
        say("Duplicated, and left out"): summary.get("dropped_duplicates"),
        say("Tokens kept"): summary["tokens"],
        say("Tokens removed as stop words or too short"): removed.get("stop_words"),
        say("Tokens removed as too rare or too common"): removed.get("frequency"),
    }
    rows = [(name, f"{count:,}") for name, count in counts.items() if count is not None]
    if languages := summary.get("languages"):
        sizes = ", ".join(f"{code} {n:,}" for code, n in languages.items())
        rows.append((say("Documents in each language"), sizes))
    if words := summary.get("removed_words"):
        rows.append((say("Commonest words removed"), " ".join(words)))
    return rows


def texts_kept(corpus: Corpus) -> Message:
    """Return a note, if the model has only the beginnings of some texts."""
    n_missing = sum(block.rows for block in corpus.texts.blocks if not block.data)
    if not n_missing or not corpus.excerpts:
        return NOTHING
    return say(
        "The model has at most the first 300 characters of {n_missing:,} documents.",
        n_missing=n_missing,
    )
