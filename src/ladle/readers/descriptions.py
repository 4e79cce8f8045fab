"""A codebook of names with descriptions, from a mapping, a list or a file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from ladle.errors import LadleError
from ladle.locales import say
from ladle.readers.decoding import TextFile
from ladle.readers.lists import read_list
from ladle.text.cells import well_formed

LONGEST_NAME = 200
_NAME = re.compile(
    r"(?:theme|code|category|label|topic)s?(?:[ _]?(?:name|label))?|names?"
    "|(?:主题|主題|类别|類別|分类|编码|編碼)(?:名称|名稱)?|名称|名稱",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    "descri|defini|meaning|explan|说明|說明|描述|定[义義]|含[义義]", re.IGNORECASE
)
_LINE = re.compile(r"(?:(?:[-*•]|\d+[.)、])\s*)?(.*?)(?:\s*[:\uff1a\t]\s*(.*))?", re.DOTALL)
_TEXT_FILES = (".txt", ".md", "")


def descriptions_of(given: object) -> list[tuple[str, str]]:
    """Return each code's name and description."""
    pairs: Iterable[Sequence[object]]
    if isinstance(given, str | PathLike):
        pairs = _read(Path(given).expanduser())
    elif isinstance(given, Iterable):
        pairs = given.items() if isinstance(given, Mapping) else ((name, "") for name in given)
    else:
        pairs = [(given, "")]
    found = []
    for name, description in pairs:
        if not isinstance(name, str) or not 0 < len(name.strip()) <= LONGEST_NAME:
            raise LadleError(
                "A code needs a name of 1 to {most} characters, not {name!r}.",
                most=LONGEST_NAME,
                name=str(name)[:60],
            )
        found.append(
            (well_formed(" ".join(name.split())), well_formed(str(description or "").strip()))
        )
    return found


def in_lines(lines: Iterable[str]) -> list[tuple[str, str]]:
    """Read lines of `name: description`, or of a name alone."""
    matches = (_LINE.fullmatch(line.strip()) for line in lines if not line.startswith(("#", "```")))
    return [(found[1], found[2] or "") for found in matches if found and found[0]]


def _read(path: Path) -> Sequence[Sequence[str]]:
    rows = [[*line.cells, "", ""] for line in read_list(path, say("codes"))]
    for place, row in enumerate(rows[:10]):
        names = [n for n, cell in enumerate(row) if _NAME.fullmatch(cell)]
        described = [n for n, cell in enumerate(row) if _DESCRIPTION.match(cell)]
        if names and (described or not place):
            below = [own + [""] * len(row) for own in rows[place + 1 :]]
            # Of two such columns, one may only number the codes.
            name = next((n for n in names if not all(own[n].isdigit() for own in below)), names[0])
            return [(own[name], own[described[0] if described else name + 1]) for own in below]
    if path.suffix.lower() in _TEXT_FILES:
        return in_lines(TextFile(path))
    return [row[:2] for row in rows]
