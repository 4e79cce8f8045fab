"""Joins more columns to a corpus's metadata, by id or by a column that it has."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ladle.corpus.corpus import Corpus
from ladle.errors import LadleError, LadleWarning, some_of
from ladle.readers import building
from ladle.readers.common import Document, Findings, ReadOptions
from ladle.readers.containers import from_arrow, is_missing
from ladle.readers.formats.columns import find_column, plain
from ladle.readers.intake import SOURCE, typed_column
from ladle.text.cells import cell_text


def joined(corpus: Corpus, given: Any, on: str) -> Corpus:
    """Columns that the corpus has already stay as they are."""
    keys, table = _keyed(given, on)
    known = {plain(name) for name in [*corpus.metadata, *(corpus.facts.text_columns or ())]}
    old = [name for name in table if plain(str(name)) in known]
    table = table.drop(columns=old)
    if table.columns.empty:
        raise LadleError(
            f"The table has no new column besides {on!r}. "
            "To replace one of the model's, add it under another name."
        )
    is_copy = table.astype(str).assign(**{on: keys}).duplicated().to_numpy()
    table = table.set_axis(pd.Index(keys, dtype=object))[~is_copy].drop("", errors="ignore")
    if twice := table.index[table.index.duplicated()].unique().tolist():
        raise LadleError(f"The table has rows that differ for the same {on}: {some_of(twice)}.")
    ours, are_row_numbers = _own_keys(corpus, on, table.index)
    places, unused = table.index.get_indexer(ours), table.index.difference(ours, sort=False)
    if (places < 0).all() or (are_row_numbers and _may_count_from_one(table.index, ours)):
        numbered = (
            " These documents had no ids, so theirs are row numbers from 0, as in documents.csv. "
            "A table that counts from 1 would be one row off."
        )
        raise LadleError(
            f"The table's {on} doesn't match the model's.{numbered if are_row_numbers else ''} "
            f"The table has {some_of(unused.tolist(), 3) or 'none'}, "
            f"and the model has {some_of(ours.unique().tolist(), 3)}."
        )
    for entries, problem in (
        (ours[places < 0].unique(), f"No row of the table has these documents' {on}"),
        (unused, f"No document has these rows' {on}"),
        (["(blank)"] * keys.count(""), f"These rows have no {on}"),
        (old, "The model keeps its own values of these columns"),
    ):
        if len(entries):
            message = f"{problem} ({len(entries):,}): {some_of(list(map(str, entries)))}."
            warnings.warn(message, LadleWarning, stacklevel=3)
    added = table.convert_dtypes(convert_string=False, convert_floating=False)
    added = added if (places < 0).any() else table  # whole numbers stay whole beside a gap
    return corpus.with_columns(added.reset_index(drop=True).reindex(places))


def _may_count_from_one(theirs: "pd.Index[Any]", ours: "pd.Index[Any]") -> bool:
    """Such a table would match nearly all row numbers, and each of them wrongly."""
    if "0" in theirs or "0#1" in theirs:
        return False
    is_first_rows = set(theirs) == set(map(str, range(1, len(theirs) + 1))) and "0" in ours
    return is_first_rows or not theirs.isin(ours).all()


def _key(value: Any) -> str:
    return "" if is_missing(value) else cell_text(value).strip()


def _keyed(given: Any, on: str) -> tuple[list[str], pd.DataFrame]:
    """Each row's key, and the other columns."""
    if isinstance(given, str | os.PathLike):
        read = building.open_input(given, ReadOptions(text=[on], id=on), Findings())
        rows = [row for row in read if isinstance(row, Document)]
        names = dict.fromkeys(name for row in rows for name in row.fields)
        columns = {n: typed_column([row.fields.get(n, "") for row in rows]) for n in names}
        return [row.id or "" for row in rows], pd.DataFrame(columns)
    if not isinstance(given := from_arrow(given), pd.DataFrame | Mapping):
        raise LadleError("Give the metadata as a table, or as the path of a file.")
    try:
        table = pd.DataFrame(given)
    except ValueError as error:
        raise LadleError(f"The metadata is not a table: {error}") from None
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    if not table.columns.is_unique:
        raise LadleError("Two columns of the table have the same name. Rename one.")
    keys = table.pop(find_column(on, list(table.columns), "The table"))
    return list(map(_key, keys.tolist())), table


def _own_keys(corpus: Corpus, on: str, theirs: "pd.Index[Any]") -> tuple["pd.Index[Any]", bool]:
    """Each document's key, and whether those are only row numbers."""
    metadata = corpus.metadata
    if same := [name for name in metadata if plain(str(name)) == plain(on)]:
        return pd.Index(list(map(_key, metadata[same[0]].tolist())), dtype=object), False
    keys = pd.Index(list(map(_key, corpus.ids.tolist())), dtype=object)
    if corpus.facts.split and SOURCE in metadata:
        # The table has a row for each passage, or for each text that they were cut from.
        sources = pd.Index(list(map(_key, metadata[SOURCE].tolist())), dtype=object)
        keys = keys.where(keys.isin(theirs), sources)
    return keys, corpus.has_row_numbers
