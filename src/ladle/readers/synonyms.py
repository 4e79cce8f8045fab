"""Reads synonyms from a mapping or a file."""

import re
from collections.abc import Mapping
from os import PathLike

from ladle.errors import LadleError
from ladle.locales import say
from ladle.readers.lists import Line, read_list, words_in
from ladle.text.synonyms import Pairs

_ARROW = re.compile("=>|->|\u2192")
_COLON = re.compile("[:=\uff1a\uff1d]")
_HEADING = re.compile(
    r"(words?|terms?|from|to|old|new|synonyms?|variants?|replace(ment)?s?|with|canonical|standard"
    r"|preferred|original|词|词语|原词|同义词|近义词|替换词?|替换为|标准词)"
    r"([ _]?(\d+|word|term|form|with))?",
    re.IGNORECASE,
)
_STAND_IN = re.compile(
    "to|new|replacement|with|canonical|standard|preferred|替换|标准", re.IGNORECASE
)


def synonym_pairs(given: object) -> Pairs:
    if isinstance(given, str | PathLike):
        return _from_lines(read_list(given, say("synonyms")), str(given))
    if not isinstance(given, Mapping) or not all(
        isinstance(word, str) and word.strip() for pair in given.items() for word in pair
    ):
        raise LadleError(
            "{option[synonyms]} must be a file, or map each word to the one that stands for it, "
            'as in {{"tv": "television"}}.'
        )
    return tuple((word.strip(), stand_in.strip()) for word, stand_in in given.items())


def _from_lines(lines: list[Line], file: str) -> Pairs:
    for line in lines[:5]:  # under headings, any other column is a note
        known = [n for n, cell in enumerate(line.cells) if _HEADING.fullmatch(cell)]
        if len(known) > 1:
            lines = [
                Line(row.number, [cell for n, cell in enumerate(row.cells) if n in known])
                for row in lines
            ]
            break
    sides = [(line, *_sides(line)) for line in lines]
    # Where any line lists several words after one, that is a group under its name.
    first_stands = any(len(right) > 1 for _, _, right in sides)
    for place, (_, left, right) in enumerate(sides[:5]):
        if right and all(map(_HEADING.fullmatch, left + right)):
            first_stands |= bool(_STAND_IN.match(left[0]))
            sides = sides[place + 1 :]
            break
    pairs = []
    for line, left, right in sides:
        if first_stands and len(left) == 1 and not _ARROW.search(line.text):
            left, right = right, left
        if not left or len(right) != 1:
            raise LadleError(
                "{file}, line {number}: expected words and the one that stands for them, as in: "
                "tv, telly -> television",
                file=file,
                number=line.number,
            )
        pairs += [(word, right[0]) for word in left]
    if not pairs:
        raise LadleError("{file} holds no synonyms.", file=file)
    return tuple(pairs)


def _sides(line: Line) -> tuple[list[str], list[str]]:
    for mark in _ARROW, _COLON:
        if len(halves := mark.split(line.text)) == 2:
            return words_in(halves[0]), words_in(halves[1])
    cells = [words for words in map(words_in, line.cells) if words] or [[]]
    if len(cells) == 1:
        return cells[0][:1], cells[0][1:]
    return cells[0], [word for words in cells[1:] for word in words]
