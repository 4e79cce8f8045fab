"""Joins more columns to a corpus's metadata, by id or by a column that it has."""

import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from ladle.corpus.corpus import Corpus
from ladle.errors import LadleError, warn
from ladle.locales import listed, say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Findings
from ladle.readers.containers import from_arrow, is_missing
from ladle.readers.formats.columns import find_column
from ladle.readers.formats.text_column import plain
from ladle.readers.inputs import open_input
from ladle.readers.intake import SOURCE, typed_column
from ladle.text.cells import cell_text


def joined(corpus: Corpus, given: Any, on: str) -> Corpus:
    """Join a table's new columns to a corpus's metadata. Its own columns stay as they are."""
    keys, table = _keyed(given, on)
    known = {plain(name) for name in [*corpus.metadata, *(corpus.facts.text_columns or ())]}
    old = [name for name in table if plain(str(name)) in known]
    table = table.drop(columns=old)
    if table.columns.empty:
        raise LadleError(
            "The table has no new column besides {on!r}. To replace one of the model's, add it "
            "under another name.",
            on=on,
        )
    is_copy = table.astype(str).assign(**{on: keys}).duplicated().to_numpy()
    table = table.set_axis(pd.Index(keys, dtype=object))[~is_copy].drop("", errors="ignore")
    if twice := table.index[table.index.duplicated()].unique().tolist():
        raise LadleError(
            "The table has rows that differ for the same {on}: {twice}.",
            on=on,
            twice=listed(twice, 10),
        )
    ours, are_row_numbers = _own_keys(corpus, on, table.index)
    places, unused = table.index.get_indexer(ours), table.index.difference(ours, sort=False)
    if (places < 0).all() or (are_row_numbers and _may_count_from_one(table.index, ours)):
        numbered = say(
            " These documents had no ids, so theirs are row numbers from 0, as in documents.csv. "
            "A table that counts from 1 would be one row off."
        )
        raise LadleError(
            "The table's {on} doesn't match the model's.{hint} The table has {theirs}, and the "
            "model has {ours}.",
            on=on,
            hint=numbered if are_row_numbers else "",
            theirs=listed(unused.tolist(), 3) or say("none"),
            ours=listed(ours.unique().tolist(), 3),
        )
    for entries, problem in (
        (ours[places < 0].unique(), say("No row of the table has these documents' {on}", on=on)),
        (unused, say("No document has these rows' {on}", on=on)),
        (["(blank)"] * keys.count(""), say("These rows have no {on}", on=on)),
        (old, say("The model keeps its own values of these columns")),
    ):
        if len(entries):
            warn(
                "{problem} ({n_entries:,}): {entries}.",
                problem=problem,
                n_entries=len(entries),
                entries=listed(entries, 10),
            )
    added = table.convert_dtypes(convert_string=False, convert_floating=False)
    added = added if (places < 0).any() else table  # whole numbers stay whole beside a gap
    return corpus.with_columns(added.reset_index(drop=True).reindex(places))


def _may_count_from_one(theirs: "pd.Index[Any]", ours: "pd.Index[Any]") -> bool:
    """Tell whether a table numbers its rows from 1, and so would match each one wrongly."""
    if "0" in theirs or "0#1" in theirs:
        return False
    is_first_rows = set(theirs) == set(map(str, range(1, len(theirs) + 1))) and "0" in ours
    return is_first_rows or not theirs.isin(ours).all()


def _key(value: Any) -> str:
    return "" if is_missing(value) else cell_text(value).strip()


def _keyed(given: Any, on: str) -> tuple[list[str], pd.DataFrame]:
    """Return each row's key, and the other columns."""
    if isinstance(given, str | os.PathLike):
        read = open_input(given, ReadOptions(text=[on], id=on), Findings())
        rows = [row for row in read if isinstance(row, Document)]
        names = dict.fromkeys(name for row in rows for name in row.fields)
        columns = {n: typed_column([row.fields.get(n, "") for row in rows]) for n in names}
        return [row.id or "" for row in rows], pd.DataFrame(columns)
    if not isinstance(given := from_arrow(given), pd.DataFrame | Mapping):
        raise LadleError("Give the metadata as a table, or as the path of a file.")
    try:
        table = pd.DataFrame(given)
    except ValueError as error:
        raise LadleError("The metadata is not a table: {error}", error=error) from None
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    if not table.columns.is_unique:
        raise LadleError("Two columns of the table have the same name. Rename one.")
    keys = table.pop(find_column(on, list(table.columns), say("The table")))
    return list(map(_key, keys.tolist())), table


def _own_keys(corpus: Corpus, on: str, theirs: "pd.Index[Any]") -> tuple["pd.Index[Any]", bool]:
    """Return each document's key, and whether those are only row numbers."""
    metadata = corpus.metadata
    if same := [name for name in metadata if plain(str(name)) == plain(on)]:
        return pd.Index(list(map(_key, metadata[same[0]].tolist())), dtype=object), False
    keys = pd.Index(list(map(_key, corpus.ids.tolist())), dtype=object)
    if corpus.facts.split and SOURCE in metadata:
        # The table has a row for each passage, or for each text that they were cut from.
        sources = pd.Index(list(map(_key, metadata[SOURCE].tolist())), dtype=object)
        keys = keys.where(keys.isin(theirs), sources)
    return keys, corpus.has_row_numbers
