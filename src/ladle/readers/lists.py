"""Small files of words that users type: as lines of text, or in a spreadsheet."""

import csv
import re
import statistics
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from ladle.errors import LadleError
from ladle.locales import Message, listed, say
from ladle.readers.common import File
from ladle.readers.decoding import TextFile, read_lines
from ladle.readers.formats import workbook
from ladle.text.characters import HAN

MOST_BYTES = 10_000_000
# Chinese has no words with a space inside.
_BETWEEN_WORDS = re.compile(f"[,;|\t\n\uff0c\uff1b\u3001\u3002\u3000]|(?<=[{HAN}]) +| +(?=[{HAN}])")
_FIRST_SEPARATOR = re.compile(r'(?:"[^"]*+"|[^,;|\t"])*+([,;|\t])')
_AROUND_WORDS = " \0\xa0\"'\u201c\u201d\u2018\u2019\u300c\u300d"


class Line(NamedTuple):
    number: int
    cells: list[str]

    @property
    def text(self) -> str:
        return ",".join(self.cells)


def words_in(text: str) -> list[str]:
    return list(filter(None, (word.strip(_AROUND_WORDS) for word in _BETWEEN_WORDS.split(text))))


def read_list(given: str | PathLike[str], what: Message) -> list[Line]:
    """The lines that are neither blank nor comments, without columns that are wholly blank."""
    path = Path(given).expanduser()
    if not path.exists() or path.is_dir():
        raise LadleError("There is no file of {what} {given}.", what=what, given=given)
    if path.stat().st_size > MOST_BYTES:
        raise LadleError(
            "{given} is too large for a file of {what}: over {megabytes} MB.",
            given=given,
            what=what,
            megabytes=MOST_BYTES // 10**6,
        )
    lines = [Line(n, [cell.strip() for cell in row]) for n, row in enumerate(_rows(path, what), 1)]
    lines = [
        line for line in lines if any(line.cells) and not line.cells[0].startswith(("#", "```"))
    ]
    if not lines:
        raise LadleError("{given} holds no {what}.", given=given, what=what)
    used = {place for line in lines for place, cell in enumerate(line.cells) if cell}
    return [
        Line(n, [cell for place, cell in enumerate(cells) if place in used]) for n, cells in lines
    ]


def lines_of(path: Path) -> list[str]:
    """Read a stop list or a dictionary. In a text file, a quote is a character like any other."""
    if _is_workbook(path):
        return ["\t".join(line.cells).strip() for line in read_list(path, say("words"))]
    return [line for line in read_lines(path) if not line.startswith("#")]


def _is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def _rows(path: Path, what: Message) -> list[list[str]]:
    if _is_workbook(path):
        sheets = workbook.sheets_of(File(path, str(path), path))
        filled = {name: rows for name, rows in sheets.items() if any(map(any, rows))}
        if len(filled) > 1:
            raise LadleError(
                "{path} has the sheets {filled}. Save the {what} alone in a file.",
                path=path,
                filled=listed(filled),
                what=what,
            )
        return next(iter(filled.values()), [])
    lines = ["\n" if re.match('"?sep=.', line, re.IGNORECASE) else line for line in TextFile(path)]
    # Commas between words can outnumber the separators of cells, but they never come first.
    firsts = [found[1] for line in lines[:2000] if (found := _FIRST_SEPARATOR.match(line))]
    separator = statistics.mode(firsts or ",")
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise LadleError(
            "{path} can't be read as {what}: {error}.", path=path, what=what, error=error
        ) from None
