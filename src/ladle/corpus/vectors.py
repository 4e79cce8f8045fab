"""A vector for each document: from an encoder, or the user's own."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import MAX_DIMENSIONS, lengths_of, rounded
from ladle.core.tallies import Floats
from ladle.errors import LadleError
from ladle.readers.containers import from_arrow
from ladle.runtime.memory import pieces


def as_table(given: Any) -> NDArray[Any]:
    """Read documents x dimensions from an array, a table, a column of lists or an .npy file."""
    if isinstance(given, str | PathLike):
        given = _opened(Path(given).expanduser())
    if scipy.sparse.issparse(given):
        raise LadleError(
            "{option[vectors]} must be dense, such as sentence embeddings; not a sparse matrix."
        )
    try:
        table = np.asarray(from_arrow(given))
        if table.dtype == object:
            table = np.array(table.tolist(), np.float64)
    except (TypeError, ValueError, RuntimeError):
        raise LadleError(
            "{option[vectors]} must be a table of numbers, with rows of one length."
        ) from None
    if (
        table.ndim != 2
        or table.dtype.kind not in "fiub"
        or not 2 <= table.shape[1] <= MAX_DIMENSIONS
    ):
        raise LadleError(
            "{option[vectors]} must have a row of 2 to {max_dimensions:,} numbers for each "
            "document. These have the shape {shape} and the type {dtype}.",
            max_dimensions=MAX_DIMENSIONS,
            shape=table.shape,
            dtype=table.dtype,
        )
    for rows, piece in pieces(table):
        for row in np.flatnonzero(~(np.abs(piece.astype(np.float64)) < 1e100).all(axis=1)):
            raise LadleError(
                "Vector {row} holds NaN or inf. For a document without a vector, give a row of "
                "zeros.",
                row=rows.start + row,
            )
    return table


def _opened(path: Path) -> Any:
    if not path.is_file():
        raise LadleError("There is no file of vectors {path}.", path=path)
    try:
        return np.lib.format.open_memmap(path, "r")
    except (ValueError, SyntaxError, EOFError):
        raise LadleError(
            "{path} is not an .npy file of numbers, or is cut short. Write one with numpy.save.",
            path=path,
        ) from None


def check_rows(table: NDArray[Any], n_documents: int) -> NDArray[Any]:
    if len(table) != n_documents:
        raise LadleError(
            "There are {n_vectors:,} vectors for {n_documents:,} documents. Give one for each "
            "document as Ladle reads them: blank rows are skipped, and {option[split]} and "
            "{option[drop_duplicates]} change their number.",
            n_vectors=len(table),
            n_documents=n_documents,
        )
    return table


def mean_direction(table: NDArray[Any]) -> Floats:
    total, n_known = np.zeros(table.shape[1]), 0
    for _, piece in pieces(table):
        vectors = piece.astype(np.float64)
        total += (vectors / lengths_of(vectors)).sum(axis=0)
        n_known += int(vectors.any(axis=1).sum())
    return total / max(1, n_known)


def centred(table: NDArray[Any], mean: Floats) -> NDArray[np.int8]:
    if table.shape[1] != len(mean):
        raise LadleError(
            "These vectors have {n_given:,} numbers each, and the model's have {n_expected:,}. "
            "They must come from the same encoder.",
            n_given=table.shape[1],
            n_expected=len(mean),
        )
    result = np.empty(table.shape, np.int8)
    for rows, piece in pieces(table):
        result[rows] = rounded(piece.astype(np.float64), mean)
    return result
