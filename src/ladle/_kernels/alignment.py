"""Arrays that start on a cache line, as the kernels need them."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def aligned(length: int, dtype: DTypeLike, spent: NDArray[Any] | None = None) -> NDArray[Any]:
    """Return zeros that start on a cache line, and share none with another array.

    If `spent` came from this function and is large enough, its memory is reused, uncleared.
    """
    size = length * np.dtype(dtype).itemsize
    raw = None if spent is None else spent.base
    if raw is None or len(raw) < size + 128:
        raw = np.zeros(size + 128, np.uint8)
    skip = -raw.ctypes.data % 64
    return raw[skip : skip + size].view(dtype)
