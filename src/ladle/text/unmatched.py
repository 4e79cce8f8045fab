"""Warnings about a user's terms, stop words and synonyms that no text holds."""

import warnings
from collections.abc import Container, Iterable, Sequence

from ladle.errors import LadleWarning, some_of
from ladle.text.cutting import normalise
from ladle.text.options import TextOptions
from ladle.text.steps import CleanedTexts, TextSteps


def warn_of_entries(
    options: TextOptions, steps: TextSteps, counts: dict[str, int], cleaned: CleanedTexts
) -> None:
    terms = [term for term in options.terms if term.replace(" ", "_") not in counts]
    never_matched("phrases (--terms)", terms)
    stop_words = absent(options.extra_stop_words, counts)
    if stop_words:  # an entry may have matched a lemma, or a word without its possessive
        stop_words = absent(stop_words, set(map(steps.base, counts)))
    never_matched("extra stop words", stop_words)
    never_matched(
        "synonyms",
        [
            word
            for word, _ in steps.replacements
            if word not in cleaned.replaced and options.synonyms
        ],
    )


def absent(stop_words: Iterable[str], present: Container[str]) -> list[str]:
    """A stop list holds each word as typed and normalised; either may match."""
    matched = {normalise(word) for word in stop_words if word in present}
    return sorted(word for word in stop_words if normalise(word) not in matched)


def never_matched(what: str, entries: Sequence[str]) -> None:
    if listed := list(dict.fromkeys(map(normalise, entries))):
        warnings.warn(
            f"These {what} never matched a word: {some_of(listed)}.", LadleWarning, stacklevel=2
        )
