"""Reads a table that people have coded, such as a filled sample, and finds each row's document."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ladle.core.tallies import Integers
from ladle.corpus.codes import Codes, codes_in, holds_ticks, means_no_code
from ladle.corpus.coding import Coding
from ladle.corpus.corpus import Corpus
from ladle.errors import LadleError, UnclearError, warn
from ladle.locales import listed, say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Findings
from ladle.readers.containers import is_missing
from ladle.readers.formats.columns import find_column
from ladle.readers.formats.text_column import plain
from ladle.readers.inputs import open_input
from ladle.readers.stored_texts import readable
from ladle.text.cells import cell_text

ID, TEXT, AT_RANDOM, WRITTEN = "id", "text", "at_random", "codes"  # Ladle's own headings
_OF_CODES = re.compile(r"(?:code|label|编码|編碼)s? ?\d*")
_OF_NOTES = re.compile(r"(?:note|comment|remark|coder)s?|备注|備註|(?:column|unnamed)\W*_?\d+")
_AS_CODE = " (code)"  # after a code's name, where that is also a heading of another kind
_N_COMPARED = 40  # letters at the start of a text; a spreadsheet may change the rest
_MOST_EDITED = 0.1  # of the texts, which may differ from the model's before ids are doubted


def heading_of(code: str) -> str:
    is_taken = plain(code) in map(plain, (ID, TEXT, AT_RANDOM)) or _is_of(
        code, _OF_CODES, _OF_NOTES
    )
    return code + _AS_CODE if is_taken else code


def _is_of(heading: str, *kinds: re.Pattern[str]) -> bool:
    return any(kind.fullmatch(heading.strip().casefold()) for kind in kinds)


def read_table(
    path: str | os.PathLike[str], keys: Sequence[str], options: ReadOptions
) -> pd.DataFrame:
    """Read a file that has one of the columns `keys`, with every cell as text."""
    failures = []
    for key in keys:
        try:
            read = open_input(path, replace(options, text=[key], id=key), Findings())
            rows = [row for row in read if isinstance(row, Document)]
            return pd.DataFrame([{key: row.text, **row.fields} for row in rows], dtype=object)
        except UnclearError:
            raise
        except LadleError as error:
            failures.append(error)
    raise failures[0]


def coded_rows(
    corpus: Corpus, table: pd.DataFrame, ids: Sequence[str], known: Coding, named: Sequence[str]
) -> tuple[Codes, Integers]:
    """Return a table's codes, and the document of each row.

    `ids` are the headings that ids may have. `named` are the columns of codes, if the user says.
    """
    if (table := table.rename(columns=str)).empty:
        raise LadleError("No row has a code, so nothing was stored.")
    if not table.columns.is_unique:
        raise LadleError("Two columns of the table have the same name. Rename one.")
    id, text = (_first_of(table, names) for names in (ids, text_headings(corpus)))
    others = {str(n): column.tolist() for n, column in table.items() if n not in (id, text)}
    if named:
        codes = codes_in(
            {n: others[n] for n in (find_column(n, [*others], say("The table")) for n in named)}
        )
    else:
        ignored = [*corpus.metadata, *(corpus.facts.text_columns or ()), AT_RANDOM]
        codes = _found_codes(others, known, set(map(plain, ignored)))
    if id is None and text is None:
        if len(table) != len(corpus):
            raise LadleError(
                "The table needs a column of ids, or a row for each of the {n:,} documents.",
                n=len(corpus),
            )
        return codes, np.arange(len(corpus))
    given_ids, texts = (
        None if name is None else list(map(_cell, table[name])) for name in (id, text)
    )
    is_coded = [own is not None for own in codes.by_document]
    return codes, _documents_of(corpus, given_ids, texts, is_coded, known.drawn_rows())


def text_headings(corpus: Corpus) -> list[str]:
    own = corpus.facts.text_columns or []
    return [TEXT, *(own if len(own) == 1 else [])]


def _first_of(table: pd.DataFrame, wanted: Sequence[str]) -> str | None:
    columns = {plain(name): name for name in table.columns}
    return next((columns[plain(name)] for name in wanted if plain(name) in columns), None)


def _cell(value: Any) -> str:
    return "" if is_missing(value) else _as_typed(cell_text(value).strip())


def _as_typed(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from taking a cell for a formula."""
    return re.sub("^'(?=[-=+@\uff1d\uff0b\uff0d\uff20])", "", cell)


def _found_codes(columns: dict[str, list[Any]], known: Coding, metadata: Collection[str]) -> Codes:
    """Tell the columns of codes from the others, by their headings and cells."""
    ticked, written, others = dict[str, list[Any]](), dict[str, list[Any]](), list[str]()
    for heading, cells in columns.items():
        name = _as_typed(heading).removesuffix(_AS_CODE)
        is_code = known.places_of([name])[0] >= 0 or heading.endswith(_AS_CODE)
        if _is_of(heading, _OF_CODES):
            written[heading] = cells
        elif _is_of(heading, _OF_NOTES) or (plain(heading) in metadata and not is_code):
            continue
        elif is_code or means_no_code(name) or holds_ticks(cells):
            ticked[name] = cells
        else:
            others.append(heading)
    if not ticked and not written and len(others) == 1:
        return codes_in({others[0]: columns[others[0]]})
    # Beside a sample's own columns, a column of remarks may as well be a new code with a typo.
    if others or not (ticked or written):
        raise LadleError(
            "Ladle can't tell which of these columns hold codes: {columns}. Name them with "
            "{option[labels]}, or head any column of remarks with 'notes'.",
            columns=listed(others or columns, 20) or say("none"),
        )
    return codes_in({f"{name}\n": cells for name, cells in written.items()} | ticked, [*ticked])


def _opening(text: str) -> str:
    return re.sub(r"[\W_]", "", readable(text[: 5 * _N_COMPARED]).casefold())[:_N_COMPARED]


def _documents_of(
    corpus: Corpus,
    ids: list[str] | None,
    texts: list[str] | None,
    is_coded: list[bool],
    drawn: Integers,
) -> Integers:
    """Find each coded row's document by its id, or else by its text. Another row gets -1."""
    keys = ids if ids is not None else [" ".join(text.split()) for text in texts or ()]
    if ids is not None:
        own = [cell_text(given).strip() for given in corpus.ids.tolist()]
    else:
        own = [" ".join(text.split()) for text in corpus.texts_at(range(len(corpus)))]
    candidates, wanted = defaultdict[str, list[int]](list), set(keys)
    for row in dict.fromkeys([*drawn.tolist(), *range(len(corpus))]):
        if own[row] in wanted:
            candidates[own[row]].append(row)
    is_compared = ids is not None and texts is not None and corpus.excerpts is not None
    found = np.full(len(keys), -1)
    unknown, repeated, edited = list[str](), list[str](), list[str]()
    for place in np.flatnonzero(is_coded).tolist():
        key, rows = keys[place], candidates.get(keys[place])
        if not rows or (len(rows) > 1 and texts is None):
            (unknown if rows is None else repeated).append(key[:60] or "(blank)")
            continue
        alike = rows
        if is_compared and texts and texts[place] and corpus.excerpts:
            alike = [r for r in rows if _opening(corpus.excerpts[r]) == _opening(texts[place])]
            edited += [] if alike else [key]
        found[place] = (alike or rows)[0]
        rows.remove(found[place])
    _check_matches(unknown, repeated, edited, sum(is_coded))
    return found


def _check_matches(
    unknown: list[str], repeated: list[str], edited: list[str], n_coded: int
) -> None:
    if unknown:
        raise LadleError(
            "{n:,} coded rows are of no document of this model: {rows}. Nothing was stored.",
            n=len(unknown),
            rows=listed(unknown, 10),
        )
    if repeated:
        raise LadleError(
            "These ids are there twice, in the table or in the model: {rows}. Nothing was stored.",
            rows=listed(repeated, 10),
        )
    if len(edited) > max(1, _MOST_EDITED * n_coded):
        raise LadleError(
            "{n:,} rows have another text than the model's document with their id: {rows}. The "
            "table may be of another model, or one column was sorted alone. Nothing was stored.",
            n=len(edited),
            rows=listed(edited, 10),
        )
    if edited:
        warn("The texts with these ids differ from the model's: {rows}.", rows=listed(edited, 10))
