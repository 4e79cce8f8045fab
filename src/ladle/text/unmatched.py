"""Warnings about a user's terms, stop words and synonyms that no text holds."""

import warnings
from collections.abc import Container, Iterable, Sequence

from ladle.errors import LadleWarning, some_of
from ladle.locales import Sentence, say
from ladle.text.cutting import normalise
from ladle.text.options import TextOptions
from ladle.text.steps import CleanedTexts, TextSteps


def warn_of_entries(
    options: TextOptions, steps: TextSteps, counts: dict[str, int], cleaned: CleanedTexts
) -> None:
    terms = [term for term in options.terms if term.replace(" ", "_") not in counts]
    if words := _listed(terms):
        _warn(say("These phrases (--terms) never matched a word: {words}.", words=words))
    replaced = dict(steps.replacements)
    if stop_words := absent(options.extra_stop_words, counts.keys() | replaced.keys()):
        # An entry may have matched a lemma, or a word without its possessive.
        warn_of_stop_words(stop_words, set(map(steps.base, counts)))
    unused = [word for word, to in replaced.items() if to and word not in cleaned.replaced]
    if options.synonyms and (words := _listed(unused)):
        _warn(say("These synonyms never matched a word: {words}.", words=words))


def absent(stop_words: Iterable[str], present: Container[str]) -> list[str]:
    """A stop list holds each word as typed and normalised; either may match."""
    matched = {normalise(word) for word in stop_words if word in present}
    return sorted(word for word in stop_words if normalise(word) not in matched)


def _listed(entries: Sequence[str]) -> str:
    return some_of(list(dict.fromkeys(map(normalise, entries))))


def _warn(said: Sentence) -> None:
    warnings.warn(said.en, LadleWarning, stacklevel=3)


def warn_of_stop_words(stop_words: Iterable[str], present: Container[str]) -> None:
    if words := _listed(absent(stop_words, present)):
        _warn(say("These extra stop words never matched a word: {words}.", words=words))
