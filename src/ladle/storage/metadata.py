"""A DataFrame's columns as JSON, with their types."""

import datetime
import math
import re
from typing import Any

import numpy as np
import pandas as pd

_PLAIN = re.compile(r"bool|boolean|(?:[uU]?[iI]nt|[fF]loat)(?:8|16|32|64)|object|str|string")
_TIME = re.compile(r"(?:datetime|timedelta)64\[[mun]?s\]")


def encode(column: "pd.Series[Any]") -> dict[str, Any]:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        categories = encode(pd.Series(dtype.categories))
        return {
            "type": "category",
            "values": column.cat.codes.tolist(),
            "categories": categories,
            "ordered": bool(dtype.ordered),
        }
    if isinstance(dtype, pd.DatetimeTZDtype):
        return encode(column.dt.tz_convert(None)) | {
            "zone": str(dtype.tz).removeprefix("dateutil/")
        }
    if _TIME.fullmatch(str(dtype)):
        return {"type": str(dtype), "values": column.to_numpy().view(np.int64).tolist()}
    kind = str(dtype) if _PLAIN.fullmatch(str(dtype)) else "object"
    return {"type": kind, "values": [_plain(value) for value in column.tolist()]}


def _plain(value: Any) -> Any:
    """Numbers, strings, truth values and lists of them stay; anything else becomes its text."""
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


def decode(stored: dict[str, Any]) -> "pd.Series[Any]":
    kind, values = stored["type"], stored["values"]
    if not isinstance(values, list):
        raise ValueError("a column of the metadata is not a list")
    if kind == "category":
        dtype = pd.CategoricalDtype(pd.Index(decode(stored["categories"])), bool(stored["ordered"]))
        return pd.Series(pd.Categorical.from_codes(values, dtype=dtype))
    if _TIME.fullmatch(kind):
        times = pd.Series(np.array(values, np.int64).view(kind))
        if "zone" not in stored:
            return times
        # Only a zone's name or offset: pandas would also take a path to a file.
        zone = stored["zone"] if re.fullmatch(r"[A-Z][\w/+:-]*", stored["zone"]) else "UTC"
        return pd.Series(times.dt.tz_localize("UTC").dt.tz_convert(zone))
    if not _PLAIN.fullmatch(kind):
        raise ValueError("a column of the metadata has an unknown type")
    if kind.lower().startswith("float"):
        values = [math.nan if value is None else float(value) for value in values]
    column: pd.Series[Any] = pd.Series(values, dtype=kind)
    return column
