"""A DataFrame as an Arrow file. A column that Arrow can't type holds each cell as JSON."""

import datetime
import json
import math
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

_MARK = b"ladle"  # in the schema's metadata: each column's name, and how it is kept
_TYPED = "typed"
_OBJECTS = "objects"
_AS_JSON = "json"
_TYPED_OBJECTS = ("string", "bytes", "date", "time")


def encode(frame: pd.DataFrame) -> Any:
    """Encode a table with numbered fields, since Arrow may refuse a column's name."""
    columns, marks = {}, {}
    for place, name in enumerate(frame):
        columns[str(place)], marks[str(place)] = _storable(frame[name])
    table = pyarrow.Table.from_pandas(pd.DataFrame(columns), preserve_index=False)
    described = json.dumps(dict(zip(frame, marks.values(), strict=True)))
    table = table.replace_schema_metadata({**table.schema.metadata, _MARK: described})
    sink = pyarrow.BufferOutputStream()
    with pyarrow.ipc.new_file(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def _storable(column: "pd.Series[Any]") -> tuple["pd.Series[Any]", str]:
    is_object = column.dtype == object
    if not is_object or pd.api.types.infer_dtype(column) in _TYPED_OBJECTS:
        with suppress(pyarrow.ArrowException, TypeError, ValueError):
            pyarrow.Table.from_pandas(column.to_frame("trial")).to_pandas()
            return column, _OBJECTS if is_object else _TYPED
    return pd.Series(
        [json.dumps(_plain(value)) for value in column.tolist()], dtype=object
    ), _AS_JSON


def _plain(value: Any) -> Any:
    """Keep numbers, strings, truth values and lists of them; turn anything else into text."""
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, datetime.date):
        return value.isoformat()
    return value if isinstance(value, str | int | float) else str(value)


def decode(data: bytes) -> pd.DataFrame:
    try:
        table = pyarrow.ipc.open_file(data).read_all()
        table.validate(full=True)  # Arrow's own loops trust the offsets
        if table.num_rows > 8 * len(data):
            raise ValueError("the metadata claims more rows than it holds")
        frame, columns = table.to_pandas(), {}
    except pyarrow.ArrowException as error:
        raise ValueError(f"the metadata can't be read ({error})") from None
    for place, (name, kind) in enumerate(json.loads(table.schema.metadata[_MARK]).items()):
        if kind == _TYPED:
            columns[name] = frame[str(place)]
        else:
            cells = table[place].to_pylist()
            cells = list(map(json.loads, cells)) if kind == _AS_JSON else cells
            columns[name] = pd.Series(cells, dtype=object)
    return pd.DataFrame(columns)
