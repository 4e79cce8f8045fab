"""Finds the lines that an intake's documents repeat, says so, and cuts the texts without them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ladle.errors import LadleError
from ladle.locales import listed, say
from ladle.options.text import TextOptions
from ladle.readers.intake import Intake
from ladle.readers.stored_texts import MOST_CHARACTERS, Texts
from ladle.text.cutting import Cutter
from ladle.text.repeats import Repeat, find_repeats
from ladle.text.steps import Cut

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


def cut_again(intake: Intake, options: TextOptions, repeated: list[str]) -> Intake:
    if not all(block.data for block in intake.texts.blocks):
        raise LadleError(
            "{option[drop_repeated]} takes at most {most_characters:,} characters of text.",
            most_characters=MOST_CHARACTERS,
        )
    rules = intake.rules._replace(repeated=tuple(repeated))
    cutter = Cutter(options.terms, options.tokenizer, rules)
    batches = [cutter(block.texts()) for block in intake.texts.blocks]
    return replace(intake, cut=Cut(list(cutter.words), batches), rules=rules)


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
