"""The text options."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

from ladle.text.chinese import Entry, dictionary_entries
from ladle.text.cutting import Tokenizer, normalise
from ladle.text.synonyms import Pairs

SWITCHES = {"negations", "drop_duplicates", "drop_repeated"}


@dataclass(frozen=True)
class TextOptions:
    """None leaves the choice to Ladle."""

    language: str | None = None
    stop_words: frozenset[str] | None = None
    extra_stop_words: frozenset[str] = frozenset()
    min_length: int | None = None
    min_df: float | None = None
    max_df: float | None = None
    max_features: int | None = None
    phrases: bool | tuple[str, ...] = False
    lemmatize: bool = False
    tokenizer: Tokenizer | None = None
    synonyms: Pairs = ()
    negations: bool | None = None
    drop_duplicates: bool = False
    drop_repeated: bool = False
    pos: tuple[str, ...] = ()

    @cached_property
    def entries(self) -> list[Entry]:
        return dictionary_entries(self.phrases) if isinstance(self.phrases, tuple) else []

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(term for term, _, _ in self.entries)

    def as_given(self) -> dict[str, Any]:
        """The options that the user set, as plain data. A tokenizer is recorded as True."""
        given: dict[str, Any] = {}
        for field in fields(self):
            if (value := getattr(self, field.name)) == field.default:
                continue
            if isinstance(value, frozenset):  # which holds each word as typed too
                value = sorted(value if self.tokenizer else {*normalise(" ".join(value)).split()})
            is_switch = field.name in ("tokenizer", "lemmatize", *SWITCHES)
            given[field.name] = bool(value) if is_switch else value
        return given
