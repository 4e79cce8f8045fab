"""The base of every share: how many rows are blank, how many are no answer, and how many answer."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ladle.locales import NOTHING, Message, say


class RowCounts(NamedTuple):
    """The names are those of `Corpus.summary`. No stop word and no pruning changes the numbers."""

    blank: int
    no_answer: int
    answered: int

    @classmethod
    def in_summary(cls, summary: Mapping[str, Any]) -> "RowCounts | None":
        """Return None for counts, and for a model that release 0.1.0 saved without documents."""
        if summary.get("language") and "answered" in summary:
            return cls(*(summary[name] for name in cls._fields))
        return None

    def described(self, are_passages: bool = False) -> Message:
        whole = (
            say("{n:,} passages", n=sum(self)) if are_passages else say("{n:,} rows", n=sum(self))
        )
        return say(
            "Of {whole}: {blank:,} blank, {no_answer:,} no answer, {answered:,} answered.",
            whole=whole,
            **self._asdict(),
        )


def count_wordless(summary: Mapping[str, Any]) -> int:
    """Count the answers that have no word left."""
    return int(summary["empty"] - summary.get("blank", 0) - summary.get("no_answer", 0))


def base_of(summary: Mapping[str, Any]) -> Message:
    rows = RowCounts.in_summary(summary)
    return rows.described(bool(summary.get("split"))) if rows else NOTHING
