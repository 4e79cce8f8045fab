"""Reads the codes that people gave to documents: as names in a cell, or as a column for each."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus.coding import NO, UNJUDGED, YES, Coding, key_of
from ladle.corpus.corpus import Corpus
from ladle.corpus.variables import MISSING_MARKS, column_of, find_columns
from ladle.errors import LadleError, warn
from ladle.locales import listed, option, say
from ladle.readers.containers import from_arrow
from ladle.readers.formats.text_column import plain
from ladle.runtime.memory import require_memory
from ladle.text.cells import cell_text

_SEMICOLONS = re.compile("[;；|\n]")
_COMMAS = re.compile("[,，、]")
# -1 is how scikit-learn marks a row without a label.
_UNCODED = {"", "-", "-1", "N/A", "n/a", *MISSING_MARKS}
_NO_CODE = {"[]", "(none)", "noneofthese", "以上都不是"}  # as keys
_LISTS = list, tuple, set, frozenset, np.ndarray
_CHECKS, _CROSSES = {"✓", "✔", "√", "☑", "✅"}, {"x", "×", "✗", "✘", "☒"}
_TICKS = (
    dict.fromkeys([*_CHECKS, *_CROSSES, "1", "1.0", "y", "yes", "true", "v", "是", "有"], YES)
    | dict.fromkeys(["0", "0.0", "n", "no", "false", "否", "无", "無", "☐"], NO)
    | {"?": UNJUDGED}
)


class Named(list[str]):
    """Names that are known to be those of columns, and not a code for each document."""


class Codes(NamedTuple):
    columns: tuple[str, ...]  # of the metadata, if they came from there
    names: tuple[str, ...]
    by_document: list[list[int] | None]  # places in `names`; None if it is uncoded
    are_ticks: bool = False  # they had a column each, so other codes were not on offer
    unjudged: Sequence[tuple[int, int]] = ()  # of coded documents, each with a code

    def table(self, names: Sequence[str]) -> NDArray[np.bool_]:
        """Mark the codes in a table of documents x `names`, which must include every code."""
        places = {key_of(name): place for place, name in enumerate(names)}
        if unknown := [repr(name) for name in self.names if key_of(name) not in places]:
            raise LadleError(
                "The model has no topic for these codes: {unknown}. A new code needs a new fit.",
                unknown=listed(unknown, 10),
            )
        require_memory(
            len(self.by_document) * len(names), say("The table of codes"), say("Use fewer codes.")
        )
        table = np.zeros((len(self.by_document), len(names)), bool)
        own = [places[key_of(name)] for name in self.names]
        for row, codes in enumerate(self.by_document):
            if codes:
                table[row, [own[code] for code in codes]] = True
        return table

    def coding(self, rows: NDArray[np.int64]) -> Coding:
        """Return them as the codes of these documents."""
        codebook = Coding.of_codebook(dict.fromkeys(self.names, "")).codebook  # checks their number
        marks = self.table(self.names).astype(np.int8)
        marks[[codes is None for codes in self.by_document]] = UNJUDGED
        for row, code in self.unjudged:
            marks[row, code] = UNJUDGED
        return Coding.of(codebook, rows, marks)


def codes_of(corpus: Corpus, given: Any, what: str = "labels") -> Codes:
    """Read codes from named columns, a table, or a code, a list or a blank for each document."""
    if named := _named_columns(corpus, given):
        columns = {
            str(c.name): c.tolist() for c in (column_of(corpus, n, option(what)) for n in named)
        }
        return _with_copies(corpus, columns)._replace(columns=tuple(columns))
    if isinstance(table := from_arrow(given), pd.DataFrame) and len(table) == len(corpus):
        return codes_in({str(name): column.tolist() for name, column in table.items()})
    values = pd.Series(given, dtype=object) if isinstance(given, list | tuple) else given
    return codes_in({what: column_of(corpus, values, option(what)).tolist()})


def _named_columns(corpus: Corpus, given: Any) -> list[str]:
    """Return the columns that `given` names, or none if it has a value for each document."""
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        return []
    known = set(map(plain, corpus.metadata.columns))
    are_columns = [plain(name) in known for name in names]
    if isinstance(given, str | Named) or (any(are_columns) and len(names) != len(corpus)):
        return find_columns(names, corpus)
    return list(names) if all(are_columns) and len(set(names)) == len(names) else []


def _with_copies(corpus: Corpus, columns: Mapping[str, list[Any]]) -> Codes:
    """Read columns of the metadata. A text has the codes of its dropped copies too."""
    copies = [
        (row, name, cell)
        for name in columns
        for row, cell in (corpus.facts.copies or {}).get(name, [])
    ]
    codes = codes_in(
        {
            n: [*cells, *(cell if name == n else None for _, name, cell in copies)]
            for n, cells in columns.items()
        }
    )
    by_document = codes.by_document[: len(corpus)]
    for (row, _, _), own in zip(copies, codes.by_document[len(corpus) :], strict=True):
        if own is not None:
            by_document[row] = list(dict.fromkeys([*(by_document[row] or ()), *own]))
    unjudged = [(row, code) for row, code in codes.unjudged if row < len(corpus)]
    return codes._replace(by_document=by_document, unjudged=unjudged)


def codes_in(columns: Mapping[str, Sequence[Any]], ticked: Sequence[str] | None = None) -> Codes:
    """Read columns of one length. Those in `ticked` stand for a code each; the others name codes.

    By default, several columns that hold only ticks are `ticked`.
    """
    if ticked is None:
        ticked = [*columns] if len(columns) > 1 and all(map(holds_ticks, columns.values())) else []
    ticks = {name: list(map(_tick, columns[name])) for name in ticked}
    _check_ticks(ticks)
    written = _lists([cells for name, cells in columns.items() if name not in ticks])
    spelled = written or [None] * len(next(iter(columns.values())))
    for name, cells in ticks.items():
        for row, mark in enumerate(map(_TICKS.get, cells)):
            # An empty box beside "none of these" says nothing of the codes.
            if mark == YES or (mark == NO and not means_no_code(name)):
                spelled[row] = [*(spelled[row] or ()), *([name] if mark == YES else [])]
    names, places = _numbered([name for name in ticks if not means_no_code(name)], spelled)
    by_document = [
        own and list(dict.fromkeys(places[code] for code in own if code in places))
        for own in cast(list[Any], spelled)
    ]
    unjudged = [
        (row, places[name])
        for name in ticks.keys() & places.keys()
        for row, cell in enumerate(ticks[name])
        if _TICKS.get(cell) == UNJUDGED
    ]
    return Codes((), names, by_document, bool(ticks.keys() & places.keys()), unjudged)


def means_no_code(text: str) -> bool:
    return key_of(text) in _NO_CODE


def holds_ticks(cells: Sequence[Any]) -> bool:
    """Tell whether a column has only ticks, noughts and blanks."""
    return all(not tick or tick in _TICKS for tick in map(_tick, cells))


def _tick(cell: Any) -> str:
    return "" if (text := _text(cell)) in _UNCODED else key_of(text).rstrip("\ufe0f")


def _check_ticks(ticks: Mapping[str, list[str]]) -> None:
    for name, cells in ticks.items():
        if odd := [repr(cell[:30]) for cell in dict.fromkeys(cells) if cell and cell not in _TICKS]:
            raise LadleError(
                "The column {name!r} stands for a code, but holds {odd}. Put x or 1 where the code "
                "applies, and leave the other cells empty.",
                name=name,
                odd=listed(odd, 5),
            )
    used = set[str]().union(*ticks.values())
    if used & _CHECKS and used & _CROSSES:
        raise LadleError(
            "The codes are marked with both ticks and crosses, so a cross could mean yes or no. "
            "Put x or 1 where a code applies, and leave the other cells empty."
        )


def _lists(columns: Sequence[Sequence[Any]]) -> list[list[str] | None]:
    """Return the codes that each row names in any of the columns, or None if it is blank."""
    tables = [[c if isinstance(c, _LISTS) else _text(c) for c in column] for column in columns]
    separator = _separator({c for cells in tables for c in cells if isinstance(c, str)})
    found: list[list[str] | None] = []
    for cells in zip(*tables, strict=True):
        lists = [separator.split(cell) if isinstance(cell, str) else cell for cell in cells]
        codes = [code for own in lists for code in map(_text, own) if code not in _UNCODED]
        found.append(codes if codes or not all(map(len, lists)) else None)
    return found


def _numbered(
    declared: Sequence[str], spelled: Sequence[list[str] | None]
) -> tuple[tuple[str, ...], dict[str, int]]:
    """Return the codes' names, and each spelling's place. After the `declared`, they are sorted."""
    counts = Counter(code for own in spelled for code in own or ())
    spellings: dict[str, list[str]] = {}
    for code in dict.fromkeys([*declared, *(code for code, _ in counts.most_common())]):
        if not means_no_code(code):
            spellings.setdefault(key_of(code), []).append(code)
    if joined := [" = ".join(map(repr, same)) for same in spellings.values() if len(same) > 1]:
        warn(
            "These codes differ only in how they are typed, and are one: {joined}.",
            joined=listed(joined, 10),
        )
    keys = dict.fromkeys([*map(key_of, declared), *sorted(spellings, key=_in_natural_order)])
    places = {code: place for place, key in enumerate(keys) for code in spellings[key]}
    return tuple(spellings[key][0] for key in keys), places


def _text(cell: Any) -> str:
    return "" if cell is pd.NA or cell is pd.NaT else cell_text(cell).strip()


def _separator(cells: set[str]) -> re.Pattern[str]:
    """Choose what separates codes. A comma does only if a part recurs elsewhere."""
    if any(map(_SEMICOLONS.search, cells)):
        return _SEMICOLONS
    parts = {tuple(sorted(set(map(key_of, _COMMAS.split(cell))) - {""})) for cell in cells}
    lists = {key_of(cell) for cell in cells if _COMMAS.search(cell)}
    times = Counter(part for own in parts for part in own)
    is_reordered = len(lists) > sum(len(own) > 1 for own in parts)
    if not is_reordered and max(times.values(), default=0) < 2:
        return _SEMICOLONS
    example = min(cell for cell in cells if _COMMAS.search(cell))
    warn(
        "A cell such as {example!r} is read as several codes. If a comma is part of a code's "
        "name, put a semicolon between codes or after one.",
        example=example[:60],
    )
    return _COMMAS


def _in_natural_order(key: str) -> list[Any]:
    """Return a key by which 2 sorts before 10."""
    parts = re.split("([0-9]{1,18})", key)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
