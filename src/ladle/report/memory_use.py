"""How much memory writing the page takes."""

from ladle.locales import say
from ladle.runtime.memory import require_memory


def peak_bytes(n_documents: int, n_tokens: int, n_words: int, n_topics: int) -> int:
    """Estimate the memory beyond the model's. Real peaks are a quarter of this to all of it."""
    n_counts = min(n_words * n_topics, 3 * n_tokens)  # that are not zero, once averaged
    held = 12 * n_counts + 30_000 * n_topics + 50 * n_documents + 200 * n_words
    steps = (
        50 * n_counts + 40 * min(n_topics**2, 1 << 22),  # alike topics
        100 * min(n_tokens, 1 << 20) + 10_000 * n_topics,  # coherence
        # Shares by group. A regression checks its own room, and the page can do without it.
        50 * min(n_documents * n_topics, 1 << 21) + 200 * n_documents,
        min(300_000_000, 150 * n_tokens + 3000 * n_documents),  # the documents, and the page's text
    )
    return 5_000_000 + held + max(steps)


def require_room(
    n_documents: int, n_tokens: int, n_words: int, n_topics: int, is_trained: bool = True
) -> None:
    """Refuse a report that won't fit in memory; before training, with its model too."""
    model = 0 if is_trained else 4 * (n_documents + n_words) * n_topics + 2 * n_tokens
    require_memory(
        model + peak_bytes(n_documents, n_tokens, n_words, n_topics),
        say("The report on {n_topics:,} topics", n_topics=n_topics),
        say("Use fewer topics, documents or words, or a larger machine."),
    )
