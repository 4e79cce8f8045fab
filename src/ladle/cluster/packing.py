"""A word block as one compact message. Moving bytes is most of what a cluster adds to a turn."""

from typing import Any

import numpy as np

from ladle._kernels import bitmaps
from ladle._kernels.lanes import LANES
from ladle.sampling.layouts import aligned


def pack(block: Any) -> bytes:
    bitmap = np.zeros(-(-len(block.counts) // (4 * LANES)) * 4, np.uint16)
    values = np.empty_like(block.counts)
    values = values[: bitmaps.encode(block.counts, bitmap, values)]
    parts = [*block._replace(counts=bitmap), values]
    header = np.array([len(block.counts), *map(len, parts)], np.int64)
    return b"".join(part.data for part in (header, *parts))


def unpack(message: bytes | memoryview, spent: Any) -> Any:
    """A block of the same kind as `spent`, in its memory: fresh pages cost more than unpacking."""
    forms = [*spent._replace(counts=np.empty(0, np.uint16)), spent.counts]
    header = np.frombuffer(message, np.int64, 1 + len(forms))
    parts, start = [], header.nbytes
    for form, length in zip(forms, header[1:], strict=True):
        parts.append(aligned(length, form.dtype))
        parts[-1][:] = np.frombuffer(message, form.dtype, length, start)
        start += parts[-1].nbytes
    sent, counts = spent._make(parts[:-1]), aligned(header[0], spent.counts.dtype, spent.counts)
    counts.fill(0)
    bitmaps.decode(sent.counts, parts[-1], counts)
    return sent._replace(counts=counts)
