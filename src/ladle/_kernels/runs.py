"""Tables of counts as two bytes for each count that is not zero."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import kernel

_MOST = 255


@kernel
def encode(counts: NDArray[Any], codes: NDArray[np.uint16], large: NDArray[Any]) -> tuple[int, int]:
    """Returns how much of `codes` and `large` is used. Each needs as much room as `counts`.

    A code is the number of zeros skipped and then a count. A count of 255 is the next of `large`.
    """
    n_codes = n_large = zeros = 0
    for place in range(len(counts)):
        count = int(counts[place])
        if count >= _MOST:
            large[n_large] = count
            n_large += 1
        # Always written and sometimes kept: a branch here could not be predicted.
        codes[np.uint64(n_codes)] = zeros << 8 | min(count, _MOST)
        is_kept = int((count > 0) | (zeros == _MOST))
        n_codes += is_kept
        zeros = (zeros + 1) & (is_kept - 1)
    return n_codes, n_large


@kernel
def decode(codes: NDArray[np.uint16], large: NDArray[Any], counts: NDArray[Any]) -> None:
    """`counts` must hold zeros."""
    place = n_large = 0
    for code in codes:
        place += code >> 8
        counts[place] = code & _MOST
        if code & _MOST == _MOST:
            counts[place] = large[n_large]
            n_large += 1
        place += 1
