"""Checks the text options before any text is read, and reads the files that they name."""

import numbers
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ladle.errors import LadleError, whole_number
from ladle.locales import listed, option
from ladle.options.text import SWITCHES, TEXT_OPTIONS, TextOptions
from ladle.readers.lists import lines_of, words_in
from ladle.readers.synonyms import synonym_pairs
from ladle.text import no_answer
from ladle.text.cells import well_formed
from ladle.text.chinese import dictionary_entries
from ladle.text.cutting import LONGEST_WORD, normalise
from ladle.text.language import language_code
from ladle.text.parts_of_speech import checked_parts
from ladle.text.synonyms import resolved


def text_options(given: Mapping[str, Any]) -> TextOptions:
    for name in given.keys() - TEXT_OPTIONS:
        raise LadleError(
            "There is no option {name!r}. The text options are {known}.",
            name=name,
            known=listed(TEXT_OPTIONS),
        )
    options = {name: value for name, value in given.items() if not _is_auto(value)}
    if "stop_words" in options:
        options["stop_words"] = _stop_list(options["stop_words"], "stop_words")
    if "no_answer" in options:
        options["no_answer"] = _no_answers(options["no_answer"])
    options = {name: value for name, value in options.items() if value is not None}
    if "keep_words" in options:
        entries = entries_of(options["keep_words"], "keep_words")
        options["keep_words"] = tuple(sorted({w for entry in entries for w in words_in(entry)}))
    if "extra_stop_words" in options:
        options["extra_stop_words"] = _stop_list(options["extra_stop_words"], "extra_stop_words")
    if "language" in options:
        options["language"] = language_code(options["language"])
    for name in options.keys() & {"min_length", "max_features"}:
        options[name] = whole_number(options[name], option(name), 1)
    for name in options.keys() & {"min_df", "max_df"}:
        options[name] = _frequency(options[name], name)
    if not isinstance(options.get("phrases", False), bool):
        options["phrases"] = _terms(options["phrases"])
        options["entries"] = tuple(dictionary_entries(options["phrases"]))
    for name in options.keys() & SWITCHES:
        if options[name] not in (True, False):
            raise LadleError(
                "{name} must be True or False, not {value!r}.",
                name=option(name),
                value=options[name],
            )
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


def as_given(options: TextOptions) -> Any:
    """Return the options that the user set, as `facts.Options`. A tokenizer is recorded as True."""
    given: dict[str, Any] = {}
    for name in TEXT_OPTIONS:
        if (value := getattr(options, name)) == getattr(TextOptions, name):
            continue
        if isinstance(value, frozenset):  # a stop list holds each word as typed and normalised
            value = sorted(value if options.tokenizer else {*normalise(" ".join(value)).split()})
        given[name] = bool(value) if name in ("tokenizer", *SWITCHES) else value
    return given


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"


def _frequency(value: Any, name: str) -> float:
    if isinstance(value, numbers.Integral):
        return whole_number(value, option(name), 0)
    if isinstance(value, numbers.Real) and 0 <= float(value) <= 1:
        return float(value)
    raise LadleError(
        "{name} must be a number of documents or a share from 0 to 1, not {value!r}.",
        name=option(name),
        value=value,
    )


def entries_of(given: Any, name: str) -> list[str]:
    """Return a list as given, or a file's lines."""
    if isinstance(given, str | PathLike):
        if not Path(given).is_file():
            raise LadleError(
                "{name} must be a list or a file, and there is no file {given}.",
                name=option(name),
                given=given,
            )
        return lines_of(Path(given))
    entries = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(entry, str) for entry in entries):
        raise LadleError(
            "{name} must be a list of strings, or a file with one on each line.", name=option(name)
        )
    return entries


def _stop_list(given: Any, name: str) -> frozenset[str]:
    if given is None or given is False:
        return frozenset()
    if isinstance(given, str) and given.lower() == "english":  # as scikit-learn spells it
        raise LadleError(
            "{name} takes a list or a file. For English, give {option[language='en']}.",
            name=option(name),
        )
    text = " ".join(entries_of(given, name))
    for separator in ',;"\uff0c\u3001':
        text = text.replace(separator, " ")
    # As typed too, for a user's own tokenizer, whose words are not normalised.
    return frozenset(normalise(text).split() + text.split())


def _terms(given: Any) -> tuple[str, ...]:
    """Write each term as a line of a dictionary, with any frequency and tag that it has."""
    lines = {}
    for word, *more in dictionary_entries(entries_of(given, "phrases")):
        if len(term := " ".join(normalise(word).split())) > LONGEST_WORD:
            raise LadleError(
                "A phrase can have at most {longest_word} characters.", longest_word=LONGEST_WORD
            )
        lines[term] = " ".join([term, *(str(part) for part in more if part is not None)])
    return tuple(lines[term] for term in sorted(lines) if term)


def _no_answers(given: Any) -> tuple[str, ...]:
    if given is None or given is False or (isinstance(given, str) and given == no_answer.OFF):
        return (no_answer.OFF,)
    texts = {well_formed(text.strip()) for text in entries_of(given, "no_answer")} - {""}
    if any(len(text) > no_answer.LONGEST for text in texts):
        raise LadleError(
            "A text that is no answer can have at most {longest} characters.",
            longest=no_answer.LONGEST,
        )
    return tuple(sorted(texts))
