"""A codebook: named topics with their keywords, from a mapping or a file."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import Any

from ladle.errors import LadleError, warn
from ladle.locales import say
from ladle.readers.decoding import TextFile
from ladle.readers.lists import Line, read_list, words_in
from ladle.text.cells import well_formed

Codebook = dict[str, list[str]]
Table = Sequence[Sequence[str]]

_STRUCTURED = (".json", ".yml", ".yaml")
_COLON = re.compile("[:\uff1a]")
_NAMES = re.compile(
    r"((topic|theme|code|category|label|class)s?[ _]?(name|label)?|names?"
    "|(主题|主題|类别|分类|编码)(名称?)?|名称)?",
    re.IGNORECASE,
)
_WORDS = re.compile(
    r"(((key|seed|anchor)[ _-]?)?(word|term)s?|seeds?|(关键|關鍵|种子|主题)?[词詞字]语?)[ _]?\d*",
    re.IGNORECASE,
)


def readings_of(given: object) -> list[Codebook]:
    """Read a codebook. If a table's shape is ambiguous, read it both by rows and by columns."""
    if isinstance(given, str | PathLike):
        lines = read_list(given, say("keywords"))
        if Path(given).suffix.lower() in _STRUCTURED or lines[0].text.startswith("{"):
            return [_from_structure(Path(given).expanduser())]
        if lines[0].text.strip(",") == "%":
            raise LadleError(
                "{given} is a LIWC dictionary. Write lines of name: word, word", given=given
            )
        return _from_lines(lines, str(given))
    if not isinstance(given, Mapping):
        raise LadleError(
            '{option[keywords]} must be a file, or a mapping such as {{"Sport": ["ball", "goal"]}}.'
        )
    codebook: Codebook = {}
    for name, words in given.items():
        listed = words_in(words) if isinstance(words, str) else words
        listed = list(listed) if isinstance(listed, Iterable) else [listed]
        if not str(name).strip() or not all(isinstance(word, str) for word in listed):
            raise LadleError(
                "The keywords of {name!r} must be a list of strings, under a name.", name=name
            )
        codebook.setdefault(well_formed(str(name).strip()), []).extend(w.strip() for w in listed)
    return [codebook]


def _from_structure(path: Path) -> Codebook:
    """Read JSON or YAML with a list of words under each name. A repeated name adds words."""
    import yaml

    text = TextFile(path).read()
    try:
        if path.suffix.lower() == ".json":  # its tabs and escapes are not YAML's
            found = json.loads(text, object_pairs_hook=tuple, parse_int=str, parse_float=str)
        elif any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text)):
            raise ValueError("it has an alias, which is a word that starts with *.")
        else:
            found = _plain(yaml.compose(text, yaml.BaseLoader))
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        raise LadleError(
            "{path} can't be read as keywords: {error}", path=path, error=error
        ) from None
    codebook: Codebook = {}
    for name, words in found if isinstance(found, tuple) and found else [(None, None)]:
        listed: Any = words_in(words) if isinstance(words, str) else words
        is_list = isinstance(listed, list) and all(isinstance(word, str) for word in listed)
        if not (is_list and isinstance(name, str) and name.strip()):
            raise LadleError(
                "{path} must have a list of words under each topic's name, and nothing else, as "
                'in {{"Sport": ["ball", "goal"]}}.',
                path=path,
            )
        codebook.setdefault(well_formed(name.strip()), []).extend(map(str.strip, listed))
    return codebook


def _plain(node: Any) -> Any:
    """Turn a YAML mapping into pairs, with every word as it was typed: `no` is not False."""
    if node is None:
        return None
    if node.id == "mapping":
        return tuple((_plain(key), _plain(value)) for key, value in node.value)
    return list(map(_plain, node.value)) if node.id == "sequence" else node.value


def _from_lines(lines: list[Line], file: str) -> list[Codebook]:
    for place, line in enumerate(lines[:10]):
        # The names can stand in any column, if that has a heading.
        first = next((n for n, cell in enumerate(line.cells) if cell and _NAMES.fullmatch(cell)), 0)
        heading, *table = (
            (
                [
                    *(row.cells[first : first + 1] or [""]),
                    *row.cells[:first],
                    *row.cells[first + 1 :],
                ]
                for row in lines[place:]
            )
            if any(map(_WORDS.fullmatch, line.cells))
            else [line.cells]
        )
        if _is_heading(heading):
            return [_by_rows(table, file, heading)]
    if (
        2 * sum(bool(_COLON.search(line.text.rstrip(",:\uff1a"))) for line in lines)
        > len(lines) - 1
    ):
        return [_from_prose(lines, file)]
    while (
        len(lines) > 2
        and not any(lines[0].cells[1:])
        and any(any(line.cells[1:]) for line in lines[1:3])
    ):
        _skip_title(lines.pop(0), file)
    rows = [line.cells for line in lines]
    columns = list(zip_longest(*rows, fillvalue=""))
    if len(columns) == 1 and any(len(words_in(cell)) > 1 for cell in columns[0]):
        rows = [words_in(cell) for cell in columns[0]]  # Chinese commas, which no CSV dialect has
        columns = list(zip_longest(*rows, fillvalue=""))
    if len(columns) == 1:
        raise LadleError(
            "{file} must have lines of name: word, word; or be a table of names and words.",
            file=file,
        )
    if _is_heading(columns[0]):
        return [_by_rows(columns[1:], file, columns[0])]
    fits = [table for table in (rows, columns) if _has_a_topic_a_row(table)]
    if len(columns) == 2 and len(set(columns[0])) < len(rows) and rows in fits:
        fits = [rows]  # a row for each keyword
    # A cell of several words is not a name, but lies beside or below one.
    fits = [table for table in fits if all(len(words_in(row[0])) == 1 for row in table)] or fits
    fits = fits or [table for table in (rows, columns) if all(row[0] for row in table)] or [rows]
    return [_by_rows(table, file) for table in fits]


def _is_heading(cells: Sequence[str]) -> bool:
    return bool(_NAMES.fullmatch(cells[0]) and any(map(_WORDS.fullmatch, cells[1:])))


def _has_a_topic_a_row(table: Table) -> bool:
    """Tell whether every row is a name and words, with blanks only at its end."""
    return all((n := sum(map(bool, row))) > 1 and all(row[:n]) for row in table)


def _by_rows(table: Table, file: str, heading: Sequence[str] = ()) -> Codebook:
    """Return a name that repeats adds to its topic. So does a blank one, as under a merged cell."""
    others = {n for n, cell in enumerate(heading) if cell and not _WORDS.fullmatch(cell)} | {0}
    codebook: Codebook = {}
    name = ""
    for row in table:
        if not (name := row[0] or name):
            raise LadleError("In {file}, the first topic has no name.", file=file)
        cells = (cell for place, cell in enumerate(row) if place not in others)
        codebook.setdefault(name, []).extend(words_in(",".join(cells)))
    if not codebook:
        raise LadleError("{file} holds no keywords.", file=file)
    return codebook


def _from_prose(lines: list[Line], file: str) -> Codebook:
    codebook: Codebook = {}
    for line in lines:
        *name, words = _COLON.split(line.text)
        if not name and not codebook:
            _skip_title(line, file)
        elif not (named := ":".join(name).replace(",", ", ").strip(" ,")):
            raise LadleError(
                "{file}, line {line}: expected name: word, word", file=file, line=line.number
            )
        else:
            codebook.setdefault(named, []).extend(words_in(words))
    return codebook


def _skip_title(line: Line, file: str) -> None:
    warn(
        "{file}, line {number}: {text!r} was taken for a title.",
        file=file,
        number=line.number,
        text=line.text.strip(",")[:60],
    )
