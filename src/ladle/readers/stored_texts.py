"""Documents' whole texts, compressed a block at a time, and their short excerpts."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, compress, groupby, islice
from typing import Any, NamedTuple, cast

import msgspec
import numpy as np
import pyarrow
from numpy.typing import ArrayLike

from ladle.text.cells import well_formed

EXCERPT_LENGTH = 300
MOST_CHARACTERS = 500_000_000  # of all texts; documents past this keep only their excerpts
_BLOCK_ROWS = 2000
_ENTITY = re.compile(r"&(?:amp;)?(?:#?\w{1,32};|nbsp)")


def readable(text: str) -> str:
    """Turn entities such as &amp; into their characters. A link's ?a=1&copy=2 has none."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda found: html.unescape(html.unescape(found[0])), text)


def excerpt(text: str) -> str:
    start = readable(text[: 4 * EXCERPT_LENGTH])
    # Of all white space only the plain space is printable.
    start = start.strip() if start.isprintable() and "  " not in start else " ".join(start.split())
    return start if len(start) <= EXCERPT_LENGTH else start[: EXCERPT_LENGTH - 1] + "\u2026"


class Block(NamedTuple):
    """Consecutive texts as a JSON list under Zstandard. With no `data`, they were not kept."""

    rows: int
    characters: int = 0
    size: int = 0  # of the JSON
    data: bytes = b""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Block":
        plain = msgspec.json.encode(list(map(well_formed, texts)))
        data = pyarrow.compress(plain, "zstd", asbytes=True)
        return cls(len(texts), sum(map(len, texts)), len(plain), data)

    def texts(self) -> list[str]:
        plain = pyarrow.CompressedInputStream(pyarrow.BufferReader(self.data), "zstd").read(
            self.size
        )
        return msgspec.json.decode(plain, type=list[str])


@dataclass(frozen=True)
class Texts:
    blocks: tuple[Block, ...] = ()

    @classmethod
    def joined(cls, blocks: Iterable[Block]) -> "Texts":
        """Join blocks, up to the limit. The same texts are kept however they fall into blocks."""
        kept: list[Block] = []
        room = MOST_CHARACTERS
        for block in blocks:
            if block.data and block.characters > room:
                texts = block.texts() if room >= 0 else []
                n_fitting = sum(end <= room for end in accumulate(map(len, texts)))
                kept.append(fitting := Block.of(texts[:n_fitting]))
                kept.append(Block(block.rows - n_fitting, block.characters - fitting.characters))
            else:
                kept.append(block)
            room -= block.characters
        return cls(tuple(block for block in kept if block.rows))

    @classmethod
    def missing(cls, n_rows: int) -> "Texts":
        return cls((Block(n_rows),))

    def __len__(self) -> int:
        return sum(block.rows for block in self.blocks)

    def at(self, rows: ArrayLike) -> Iterator[str | None]:
        """Yield the texts of these ascending rows, and None for one that was not kept."""
        wanted, first = np.asarray(rows, np.int64), 0
        for block in self.blocks:
            low, high = np.searchsorted(wanted, [first, first + block.rows])
            texts = block.texts() if block.data and high > low else None
            for place in (wanted[low:high] - first).tolist():
                yield None if texts is None else texts[place]
            first += block.rows

    def taken(self, rows: ArrayLike) -> "Texts":
        """Return the texts of these rows, which may be in any order."""
        if not any(block.data for block in self.blocks):
            return Texts.missing(np.size(rows))
        wanted, places = np.unique(rows, return_inverse=True)
        found, blocks = list(self.at(wanted)), []
        for is_missing, run in groupby((found[n] for n in places), lambda text: text is None):
            while texts := list(islice(run, _BLOCK_ROWS)):
                blocks.append(Block(len(texts)) if is_missing else Block.of(cast(Any, texts)))
        return Texts.joined(blocks)

    def only(self, is_kept: Iterable[bool]) -> "Texts":
        marks, blocks = iter(is_kept), []
        for block in self.blocks:
            own = list(islice(marks, block.rows))
            blocks.append(
                Block.of(list(compress(block.texts(), own)))
                if block.data
                else Block(int(sum(own)), block.characters)
            )
        return Texts.joined(blocks)
