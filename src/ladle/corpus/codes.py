"""The codes that people gave to documents: none, one or several each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus.corpus import Corpus
from ladle.corpus.variables import MISSING_MARKS, column_of
from ladle.errors import LadleError, warn
from ladle.locales import listed, option, say
from ladle.runtime.memory import require_memory
from ladle.text.cells import cell_text

_SEMICOLONS = re.compile("[;；|\n]")
_COMMAS = re.compile("[,，、]")
# -1 is how scikit-learn marks a row without a label.
_UNCODED = {"", "-", "-1", "N/A", "n/a", *MISSING_MARKS}
_LISTS = list, tuple, set, frozenset, np.ndarray


class Codes(NamedTuple):
    column: str | None  # of the metadata, if they came from there
    names: tuple[str, ...]  # sorted
    by_document: list[list[int]]  # places in `names`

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
            table[row, [own[code] for code in codes]] = True
        return table


def key_of(code: str) -> str:
    """Return a key that ignores letter case, spaces and a final full stop."""
    return "".join(unicodedata.normalize("NFKC", code).casefold().split()).rstrip(".。")


def codes_of(corpus: Corpus, given: Any, what: str = "labels") -> Codes:
    """Read codes from a column's name, or from a code, a list or a blank for each document."""
    values = pd.Series(given, dtype=object) if isinstance(given, list | tuple) else given
    column = column_of(corpus, values, option(what), what)
    cells = [cell if isinstance(cell, _LISTS) else _text(cell) for cell in column.tolist()]
    # A text has the codes of its dropped copies too.
    on_copies = (
        (corpus.facts.copies or {}).get(str(column.name), []) if isinstance(given, str) else []
    )
    cells += [cell for _, cell in on_copies]
    separator = _separator({cell for cell in cells if isinstance(cell, str)})
    lists = [separator.split(cell) if isinstance(cell, str) else cell for cell in cells]
    spelled = [[code for code in map(_text, own) if code not in _UNCODED] for own in lists]
    for (row, _), codes in zip(on_copies, spelled[len(corpus) :], strict=True):
        spelled[row] += codes
    del spelled[len(corpus) :]
    spellings: dict[str, list[str]] = {}
    for code, _ in Counter(code for own in spelled for code in own).most_common():
        spellings.setdefault(key_of(code), []).append(code)
    if joined := [" = ".join(map(repr, same)) for same in spellings.values() if len(same) > 1]:
        warn(
            "These codes differ only in how they are typed, and are one: {joined}.",
            joined=listed(joined, 10),
        )
    keys = sorted(spellings, key=_in_natural_order)
    places = {key: place for place, key in enumerate(keys)}
    return Codes(
        str(column.name) if isinstance(given, str) else None,
        tuple(spellings[key][0] for key in keys),
        [list(dict.fromkeys(places[key_of(code)] for code in own)) for own in spelled],
    )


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
