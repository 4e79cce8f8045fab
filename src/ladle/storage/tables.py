"""CSV files that a spreadsheet opens safely, with Chinese intact."""

import codecs
import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv

from ladle.corpus import Corpus
from ladle.ingest.readers.common import well_formed
from ladle.memory import pieces
from ladle.model import Floats, Model
from ladle.storage.atomic import replacing

Columns = dict[str, Any]
_DECIMALS = 9
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?%?", re.ASCII)


def as_text(cell: str) -> str:
    """With an apostrophe in front if a spreadsheet would take it for a formula."""
    is_formula = cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))
    return well_formed(f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell) else cell)


def _column(values: Any) -> Any:
    if getattr(getattr(values, "dtype", None), "kind", "O") in "iuf":
        return pyarrow.array(values, from_pandas=True)
    series = pd.Series(values, dtype=object)
    cells = (
        None if missing else as_text(str(value))
        for value, missing in zip(series, series.isna(), strict=True)
    )
    return pyarrow.array([cell or None for cell in cells], pyarrow.string())


def write_csv(path: str | os.PathLike[str], parts: Iterable[Columns]) -> None:
    """One table from parts that all have the first one's columns."""
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel assumes the system's encoding
        for number, part in enumerate(parts):
            if not number:
                header = io.StringIO()
                csv.writer(header).writerow(map(as_text, part))
                file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
            table = pyarrow.table(
                list(map(_column, part.values())), names=list(map(str, range(len(part))))
            )
            body = io.BytesIO()
            pyarrow.csv.write_csv(table, body, pyarrow.csv.WriteOptions(include_header=False))
            file.write(body.getbuffer())


def write_topics(path: str | os.PathLike[str], topics: pd.DataFrame) -> None:
    words = [" ".join("_".join(word.split()) for word in words) for words in topics["words"]]
    columns: Columns = {name: topics[name] for name in ("topic", "name")}
    write_csv(path, [columns | {"share": topics["share"].round(_DECIMALS), "words": words}])


def _topic_columns(table: Floats) -> Columns:
    return {f"topic_{topic}": column for topic, column in enumerate(np.ascontiguousarray(table.T))}


def document_rows(corpus: Corpus, rows: slice, mixes: Floats, carried: Sequence[str]) -> Columns:
    """These rows of documents.csv, with the metadata columns in `carried`."""
    tokens = np.diff(corpus.offsets[rows.start : rows.stop + 1])
    columns = {
        "id": corpus.ids[rows],
        "excerpt": corpus.excerpts[rows] if corpus.excerpts else [""] * len(mixes),
        "tokens": tokens,
        "top_topic": pd.arrays.IntegerArray(mixes.argmax(axis=1), tokens == 0),
        **_topic_columns(mixes.round(_DECIMALS)),
    }
    reserved = {name.lower() for name in columns}
    for name in carried:
        free = name
        while free.lower() in reserved or free in columns or (free != name and free in carried):
            free += "_input"
        columns[free] = (
            corpus.metadata[name].iloc[rows] if name in corpus.metadata else [""] * len(mixes)
        )
    return columns


def write_documents(path: str | os.PathLike[str], model: Model) -> None:
    documents = model.require_documents("a table of documents")
    corpus = documents.corpus
    parts = (
        document_rows(
            corpus, rows, model.mixes(sums, model.n_states), list(corpus.metadata.columns)
        )
        for rows, sums in pieces(documents.sums)
    )
    write_csv(path, parts)


def write_topic_word(path: str | os.PathLike[str], model: Model) -> None:
    """A row for each word, since a spreadsheet has too few columns for a vocabulary."""

    def parts() -> Iterator[Columns]:
        for rows, piece in pieces(model.topic_word().T):
            yield {"word": model.vocabulary[rows], **_topic_columns(piece)}

    write_csv(path, parts())
