"""Checks the text options before any text is read, and reads the files that they name."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

from ladle.errors import LadleError, whole_number
from ladle.readers.decoding import read_lines
from ladle.readers.synonyms import synonym_pairs
from ladle.text.chinese import dictionary_entries
from ladle.text.cutting import LONGEST_WORD, normalise
from ladle.text.language import language_code
from ladle.text.options import SWITCHES, TextOptions
from ladle.text.parts_of_speech import checked_parts
from ladle.text.synonyms import resolved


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
    for name in options.keys() & SWITCHES:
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
