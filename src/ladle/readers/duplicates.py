"""Leaves out the copies of earlier texts, without losing the codes that people gave to them."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.errors import LadleError
from ladle.readers.containers import from_arrow, is_missing
from ladle.readers.intake import Intake
from ladle.text.cells import cell_text

Cells = list[tuple[int, str]]  # each with its document's row
_MOST_CELLS = 10_000  # different ones among a column's copies; with more, it holds no codes


def without_copies(
    intake: Intake, ids: Any, metadata: Any
) -> tuple[Intake, Any, Any, dict[str, Cells]]:
    """Return the intake, ids and metadata of each text's first row; and `Facts.copies`.

    Any column may later be given as labels, so what only a copy has in it is kept aside.
    """
    originals = intake.originals()
    is_kept = originals == np.arange(len(originals))
    ids = range(len(is_kept)) if ids is None else list(from_arrow(ids))
    table = pd.DataFrame(from_arrow(metadata))
    if len(ids) != len(is_kept) or (len(table.columns) and len(table) != len(is_kept)):
        raise LadleError(
            "{option[ids]} and {option[metadata]} must have a row for each of the {n_texts:,} "
            "texts.",
            n_texts=len(is_kept),
        )
    copies = {str(name): _only_on_copies(column, originals) for name, column in table.items()}
    return (
        intake.only(is_kept),
        pd.Index(list(compress(ids, is_kept))),
        table[is_kept] if len(table.columns) else None,
        {name: cells for name, cells in copies.items() if cells},
    )


def _only_on_copies(column: "pd.Series[Any]", originals: NDArray[np.int64]) -> Cells:
    is_copy = originals != np.arange(len(originals))
    own, firsts = (_texts(column.iloc[rows]) for rows in (is_copy, originals[is_copy]))
    if len(set(own)) > _MOST_CELLS:
        return []
    new_rows = (np.cumsum(~is_copy) - 1)[originals[is_copy]].tolist()
    cells = zip(new_rows, own, firsts, strict=True)
    return list(dict.fromkeys((row, cell) for row, cell, first in cells if cell and cell != first))


def _texts(cells: "pd.Series[Any]") -> list[str]:
    """Return a list of codes is spelled as a file would have it."""
    return [
        ";".join(map(cell_text, cell))
        if isinstance(cell, list | tuple | set | frozenset | np.ndarray)
        else ("" if is_missing(cell) else cell_text(cell).strip())
        for cell in cells.tolist()
    ]
