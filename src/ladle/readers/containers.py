"""Turns the tables and columns of other libraries into those of pandas."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from ladle.errors import LadleError
from ladle.locales import Message, say
from ladle.readers.common import Document
from ladle.text.cells import well_formed


def from_arrow(data: Any) -> Any:
    """Convert `data` to pandas if it has the Arrow interface, as polars does."""
    if isinstance(data, pd.DataFrame | pd.Series | pd.Index):
        return data
    if hasattr(data, "__arrow_c_stream__"):
        column = pyarrow.chunked_array(data)
    elif hasattr(data, "__arrow_c_array__"):
        column = pyarrow.chunked_array([pyarrow.array(data)])
    else:
        return data
    if not pyarrow.types.is_struct(column.type):
        return _convertible(column).to_pandas().rename(getattr(data, "name", None) or None)
    table = pyarrow.table(data)
    columns = list(map(_convertible, table.columns))
    return pyarrow.Table.from_arrays(
        columns, table.column_names, metadata=table.schema.metadata
    ).to_pandas()


def _convertible(column: Any) -> Any:
    """Rebuild the lists of strings that polars makes, since Arrow can't give them to pandas."""
    return pyarrow.array(column.to_pylist()) if pyarrow.types.is_nested(column.type) else column


def as_documents(data: Any) -> Any:
    """Convert as `from_arrow` does, and unwrap a table whose one column holds texts or words.

    ColumnTransformer hands over such a table, and so does `frame[["text"]]`.
    """
    data = from_arrow(data)
    if isinstance(data, np.ndarray) and data.dtype.kind in "OUT":
        if data.ndim == 0:
            return data.item()
        if data.shape[1:] == (1,) and _holds_documents(pd.Series(data[:, 0], dtype=object)):
            return data[:, 0]
    if isinstance(data, pd.DataFrame) and data.shape[1] == 1 and _holds_documents(data.iloc[:, 0]):
        return data.iloc[:, 0]
    return data


def _holds_documents(column: "pd.Series[Any]") -> bool:
    if column.dtype.kind in "iufb":
        return False
    values = column.dropna().tolist()
    if all(isinstance(value, str) for value in values):
        # Counts that were read as strings are still counts.
        return not values or not all(value.isdigit() for value in values)
    return all(isinstance(value, list | tuple | np.ndarray) for value in values)


def is_missing(value: Any) -> bool:
    return (
        value is None
        or value is pd.NA
        or value is pd.NaT
        or (isinstance(value, float) and np.isnan(value))
    )


def as_many(documents: Any, what: Message) -> Iterable[Any]:
    documents = as_documents(documents)
    if isinstance(documents, str | bytes):
        raise LadleError(
            "Expected a list of {what}, but got a single string. Put it in a list, as [text]; or, "
            "if it names a file, use Corpus.read.",
            what=what,
        )
    if isinstance(documents, pd.DataFrame | Mapping) or not isinstance(documents, Iterable):
        kind = type(documents).__name__
        raise LadleError(
            "Expected a list of {what}, or one column of them, but got a {kind}.",
            what=what,
            kind=kind,
        )
    return documents


def documents_of(texts: Iterable[Any]) -> Iterator[Document]:
    for number, given in enumerate(as_many(texts, say("texts"))):
        if not isinstance(given, str) and not is_missing(given):
            raise LadleError(
                "Text {number} is of type {kind}, not a string.",
                number=number,
                kind=type(given).__name__,
            )
        yield Document(well_formed(given) if isinstance(given, str) else "")
