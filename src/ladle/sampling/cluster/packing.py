"""A word block as one compact message. Moving bytes is most of what a cluster adds to a turn."""

from typing import Any

import numpy as np

from ladle._kernels import bitmaps
from ladle._kernels.alignment import aligned
from ladle._kernels.lanes import LANES


def pack(block: Any) -> bytes:
    bitmap = np.zeros(-(-len(block.counts) // (4 * LANES)) * 4, np.uint16)
    values = np.empty_like(block.counts)
    values = values[: bitmaps.encode(block.counts, bitmap, values)]
    # Values go in four bytes. The few that need more go again, whole.
    large = np.flatnonzero(values >> 32) if values.itemsize > 4 else np.empty(0, np.int64)
    short = values.astype(_short_type(values), copy=False)
    parts = [*block._replace(counts=bitmap), short, large, values[large]]
    header = np.array([len(block.counts), *map(len, parts)], np.int64)
    return b"".join(part.data for part in (header, *parts))


def unpack(message: bytes | memoryview, spent: Any) -> Any:
    """Unpack a block into the memory of `spent`, since fresh pages cost more than unpacking."""
    kinds = [part.dtype for part in spent._replace(counts=np.empty(0, np.uint16))]
    kinds += [_short_type(spent.counts), np.int64, spent.counts.dtype]
    header = np.frombuffer(message, np.int64, 1 + len(kinds))
    parts, start = [], header.nbytes
    for kind, length in zip(kinds, header[1:], strict=True):
        parts.append(aligned(length, kind))
        parts[-1][:] = np.frombuffer(message, kind, length, start)
        start += parts[-1].nbytes
    short, large, whole = parts[-3:]
    values = short.astype(whole.dtype, copy=False)
    values[large] = whole
    sent, counts = spent._make(parts[:-3]), aligned(header[0], spent.counts.dtype, spent.counts)
    counts.fill(0)
    bitmaps.decode(sent.counts, values, counts)
    return sent._replace(counts=counts)


def _short_type(counts: Any) -> Any:
    return np.uint32 if counts.itemsize > 4 else counts.dtype
