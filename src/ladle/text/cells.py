"""Any value as text that can be encoded."""

import datetime
import json
import math
import re
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Return a `str` that can be encoded. A tweet can be cut short in half a character."""
    text = str.__str__(text)  # encoders refuse subclasses, such as NumPy's strings
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def cell_text(value: Any) -> str:
    """Return a value from a typed format, as a CSV file of the same table would spell it."""
    if isinstance(value, str):
        return well_formed(value)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return well_formed("; ".join(value))  # a comma is often part of an item
    if isinstance(value, list | dict):
        return well_formed(json.dumps(value, ensure_ascii=False, default=str))
    return str(value)
