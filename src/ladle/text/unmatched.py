"""Warnings about a user's terms, stop words and synonyms that no text holds."""

from collections.abc import Container, Iterable, Sequence

from ladle.errors import warn
from ladle.locales import Message, listed
from ladle.options.text import TextOptions
from ladle.text.cutting import normalise
from ladle.text.sequences import phrase_of
from ladle.text.steps import CleanedTexts, TextSteps


def warn_of_entries(
    options: TextOptions, steps: TextSteps, counts: dict[str, int], cleaned: CleanedTexts
) -> None:
    terms = [term for term in options.terms if term.replace(" ", "_") not in counts]
    if words := _listed(terms):
        warn("These phrases never matched a word: {words}.", words=words)
    spelled = steps.spell(options.keep_words) if options.keep_words else {}
    present = {*cleaned.forms}
    if words := _listed(
        [w for w, run in spelled.items() if not run or phrase_of(run) not in present]
    ):
        warn("These words to keep never matched a word: {words}.", words=words)
    replaced = dict(steps.replacements)
    made = {word for word in replaced if "_" not in word} | cleaned.replaced
    if stop_words := absent(options.extra_stop_words, counts.keys() | made):
        # An entry may have matched a lemma, or a word without its possessive.
        warn_of_stop_words(stop_words, set(map(steps.base, counts)))
    unused = [word for word, to in replaced.items() if to and word not in cleaned.replaced]
    if options.synonyms and (words := _listed(unused)):
        warn("These synonyms never matched a word: {words}.", words=words)


def absent(stop_words: Iterable[str], present: Container[str]) -> list[str]:
    """List the stop words that match nothing, neither as typed nor normalised."""
    matched = {normalise(word) for word in stop_words if word in present}
    return sorted(word for word in stop_words if normalise(word) not in matched)


def _listed(entries: Sequence[str]) -> Message:
    return listed(list(dict.fromkeys(map(normalise, entries))), 10)


def warn_of_stop_words(stop_words: Iterable[str], present: Container[str]) -> None:
    if words := _listed(absent(stop_words, present)):
        warn("These extra stop words never matched a word: {words}.", words=words)
