"""A table as a Parquet file, from parts whose columns may differ in type."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow

from ladle.runtime.platforms import scratch_folder
from ladle.storage.atomic import replacing
from ladle.storage.sheets import Columns
from ladle.text.cells import well_formed


def write_parquet(path: str | os.PathLike[str], parts: Iterable[Columns]) -> None:
    from pyarrow import parquet

    with scratch_folder() as scratch, replacing(path) as file:
        # A column's type is known only when its last part is, so the parts wait on disk.
        waiting: list[Path] = []
        types: dict[str, set[Any]] = {}
        for part in parts:
            table = pyarrow.table({well_formed(name): _typed(part[name]) for name in part})
            for field in table.schema:
                types.setdefault(field.name, set()).add(field.type)
            waiting.append(Path(scratch, str(len(waiting))))
            parquet.write_table(table, waiting[-1], compression="none", use_dictionary=False)
        schema = pyarrow.schema({name: _common(found) for name, found in types.items()})
        with parquet.ParquetWriter(file, schema) as writer:
            for place in waiting:
                writer.write_table(parquet.read_table(place).cast(schema, safe=False))


def _typed(values: Any) -> Any:
    with suppress(pyarrow.ArrowException, TypeError, ValueError, OverflowError):
        column = pyarrow.array(values, from_pandas=True)
        if not pyarrow.types.is_nested(column.type):
            return column
    cells = pd.Series(values, dtype=object).map(lambda cell: well_formed(str(cell)), "ignore")
    return pyarrow.array(cells, pyarrow.string(), from_pandas=True)


def _common(types: set[Any]) -> Any:
    known = types - {pyarrow.null()}
    if known == {pyarrow.int64(), pyarrow.float64()}:
        return pyarrow.float64()
    return known.pop() if len(known) == 1 else pyarrow.string()
