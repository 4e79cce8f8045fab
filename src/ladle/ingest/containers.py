"""Turns the tables and columns of other libraries into those of pandas."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow


def from_arrow(data: Any) -> Any:
    """A DataFrame or a Series if `data` has the Arrow interface, as polars does; else `data`."""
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
    """Arrow can't give pandas the lists of strings that polars makes, until they are rebuilt."""
    return pyarrow.array(column.to_pylist()) if pyarrow.types.is_nested(column.type) else column


def as_documents(data: Any) -> Any:
    """Like `from_arrow`, and a table whose one column holds texts or words becomes that column.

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
