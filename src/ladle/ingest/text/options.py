"""The text options, checked before any text is read."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from ladle.errors import LadleError, whole_number
from ladle.ingest.decoding import read_lines
from ladle.ingest.text.chinese import Entry, dictionary_entries
from ladle.ingest.text.cutting import LONGEST_WORD, Tokenizer, normalise
from ladle.ingest.text.language import language_code
from ladle.ingest.text.parts_of_speech import checked_parts
from ladle.ingest.text.synonyms import Pairs, resolved, synonym_pairs

_SWITCHES = {"negations", "drop_duplicates", "drop_repeated"}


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
        """Those that were not left to Ladle, as plain data. A tokenizer is only marked."""
        given: dict[str, Any] = {}
        for field in fields(self):
            if (value := getattr(self, field.name)) == field.default:
                continue
            if isinstance(value, frozenset):  # which holds each word as typed too
                value = sorted(value if self.tokenizer else {*normalise(" ".join(value)).split()})
            is_switch = field.name in ("tokenizer", "lemmatize", *_SWITCHES)
            given[field.name] = bool(value) if is_switch else value
        return given


def text_options(given: Mapping[str, Any]) -> TextOptions:
    known = [field.name for field in fields(TextOptions)]
    for name in given.keys() - known:
        raise LadleError(f"There is no option {name!r}. The text options are {', '.join(known)}.")
    options = {name: value for name, value in given.items() if not _is_auto(value)}
    if "stop_words" in options:
        options["stop_words"] = _stop_list(options["stop_words"], "stop_words")
    options = {name: value for name, value in options.items() if value is not None}
    if "extra_stop_words" in options:
        options["extra_stop_words"] = _stop_list(options["extra_stop_words"], "extra_stop_words")
    if "language" in options:
        options["language"] = language_code(options["language"])
    for name in options.keys() & {"min_length", "max_features"}:
        options[name] = whole_number(options[name], name, 1)
    for name in options.keys() & {"min_df", "max_df"}:
        options[name] = _frequency(options[name], name)
    if not isinstance(options.get("phrases", False), bool):
        options["phrases"] = _terms(options["phrases"])
    for name in options.keys() & _SWITCHES:
        if options[name] not in (True, False):
            raise LadleError(f"{name} must be True or False, not {options[name]!r}.")
    if "pos" in options:
        options["pos"] = checked_parts(options["pos"])
    if "synonyms" in options:
        options["synonyms"] = synonym_pairs(options["synonyms"])
        resolved(options["synonyms"])
    if "tokenizer" in options and not callable(options["tokenizer"]):
        raise LadleError("tokenizer must be a function from a text to its words.")
    checked = TextOptions(**options)
    if checked.terms and checked.tokenizer is not None:
        raise LadleError("A list of phrases can't steer your own tokenizer. Give one or the other.")
    return checked


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _frequency(value: Any, name: str) -> float:
    if isinstance(value, numbers.Integral):
        return whole_number(value, name, 0)
    if isinstance(value, numbers.Real) and 0 <= float(value) <= 1:
        return float(value)
    raise LadleError(f"{name} must be a number of documents or a share from 0 to 1, not {value!r}.")


def entries_of(given: Any, name: str) -> list[str]:
    """A list as given, or a file's lines."""
    if isinstance(given, str | PathLike):
        if not Path(given).is_file():
            raise LadleError(f"{name} must be a list or a file, and there is no file {given}.")
        return [line for line in read_lines(Path(given)) if not line.startswith("#")]
    entries = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(entry, str) for entry in entries):
        raise LadleError(f"{name} must be a list of strings, or a file with one on each line.")
    return entries


def _stop_list(given: Any, name: str) -> frozenset[str]:
    if given is None or given is False:
        return frozenset()
    if isinstance(given, str) and given.lower() == "english":  # as scikit-learn spells it
        raise LadleError(f"{name} takes a list or a file. For English, give language='en'.")
    text = " ".join(entries_of(given, name))
    for separator in ',;"\uff0c\u3001':
        text = text.replace(separator, " ")
    # As typed too, for a user's own tokenizer, whose words are not normalised.
    return frozenset(normalise(text).split() + text.split())


def _terms(given: Any) -> tuple[str, ...]:
    """Each as a line of a dictionary: the term, and any frequency and tag that it was given."""
    lines = {}
    for word, *more in dictionary_entries(entries_of(given, "phrases")):
        if len(term := " ".join(normalise(word).split())) > LONGEST_WORD:
            raise LadleError(f"A phrase can have at most {LONGEST_WORD} characters.")
        lines[term] = " ".join([term, *(str(part) for part in more if part is not None)])
    return tuple(lines[term] for term in sorted(lines) if term)
