"""People's codes as members of a file."""

from typing import Any

import msgspec
import numpy as np

from ladle.corpus.coding import Coding, Draw
from ladle.storage.records import ArrayReader, CodingRecord, DrawRecord


def members_of(coding: Coding) -> dict[str, Any]:
    draws = [
        DrawRecord(
            rows=len(d.rows),
            frame=len(d.frame),
            n_coded_before=d.n_coded_before,
            is_claimed=d.is_claimed,
        )
        for d in coding.draws
    ]
    record = CodingRecord(
        codebook=coding.codebook, rows=len(coding.rows), draws=draws, is_edited=coding.is_edited
    )
    return {
        "coding.json": msgspec.to_builtins(record, enc_hook=str),
        "coding_rows.npy": coding.rows,
        "coding_marks.npy": coding.marks,
        "coding_drawn.npy": coding.drawn_rows(),
        "coding_frames.npy": np.concatenate([np.empty(0, bool), *(d.frame for d in coding.draws)]),
    }


def coding_from(stored: Any, array: ArrayReader, n_documents: int) -> Coding:
    record = msgspec.convert(stored, CodingRecord)
    rows = array("coding_rows.npy", "<i8", (record.rows,))
    marks = array("coding_marks.npy", "|i1", (record.rows, len(record.codebook)))

    def split(name: str, dtype: str, sizes: list[int]) -> list[Any]:
        return np.split(array(name, dtype, (sum(sizes),)), np.cumsum(sizes, dtype=int))[:-1]

    drawn = split("coding_drawn.npy", "<i8", [draw.rows for draw in record.draws])
    frames = split("coding_frames.npy", "|b1", [draw.frame for draw in record.draws])
    draws = tuple(
        Draw(own, frame, draw.n_coded_before, draw.is_claimed)
        for own, frame, draw in zip(drawn, frames, record.draws, strict=True)
    )
    if not (
        (np.diff(rows, prepend=-1, append=n_documents) > 0).all()
        and np.isin(marks, (-1, 0, 1)).all()
        and all(0 <= d.rows.min() <= d.rows.max() < len(d.frame) <= n_documents for d in draws)
    ):
        raise ValueError("something is wrong with the codes")
    return Coding(record.codebook, rows, marks, draws, record.is_edited)
