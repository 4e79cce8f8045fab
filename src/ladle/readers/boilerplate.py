"""Finds the lines that an intake's documents repeat, and says so."""

from collections.abc import Iterator, Sequence

from ladle.locales import listed, say
from ladle.readers.intake import Intake
from ladle.readers.stored_texts import Texts
from ladle.text.repeats import Repeat, find_repeats

_SAMPLED_TEXTS = 1000  # in which repeated lines are sought
_END = 1500  # characters at each end of a text, where headers and footers are


def repeats_in(intake: Intake) -> list[Repeat]:
    if intake.repeated_lines is None:
        intake.repeated_lines = find_repeats(_some_texts(intake.texts))
    return intake.repeated_lines


def _some_texts(texts: Texts) -> Iterator[str]:
    """Pick evenly spaced texts. Of a long one keep the ends, where headers and footers are."""
    for whole in filter(None, texts.at(range(0, len(texts), -(-len(texts) // _SAMPLED_TEXTS)))):
        yield whole if len(whole) <= 2 * _END else f"{whole[:_END]}\n{whole[-_END:]}"


def notes_on(repeats: Sequence[Repeat], are_dropped: bool) -> list[str]:
    if not repeats:
        return []
    lines = listed([f'"{repeat.text[:80]}" ({repeat.share:.0%})' for repeat in repeats], 5)
    end = (
        say("they are left out")
        if are_dropped
        else say("leave them out with {option[drop_repeated=True]}")
    )
    return [say("many documents repeat these word for word: {lines}; {end}", lines=lines, end=end)]
