"""Refusing jobs that can't fit in memory, keeping long arrays on disk, and collecting garbage."""

import contextlib
import gc
import math
import mmap
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import psutil
from numpy.typing import DTypeLike, NDArray

from ladle.errors import LadleError
from ladle.locales import Message

MANY_OBJECTS = 100_000  # more than a batch of documents holds at once
_PIECE_BYTES = 1 << 21
_CGROUP_V1 = "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"
_CGROUP_V2 = "", "memory.max", "memory.current", ""


class NoRoomError(LadleError):
    """A job that was refused because it would not fit in memory."""


class _Spool(mmap.mmap):
    """A read-only map made by Ladle. Only these are unloaded, as a user's may hold changes."""


def available_bytes() -> int:
    # Inside a container or a scheduler's job, psutil reports the whole machine's memory.
    return max(0, min([int(psutil.virtual_memory().available), *cgroup_room(Path("/"))]))


def cgroup_room(root: Path) -> Iterator[int]:
    """Yield what is left under each limit on this process: its group's, and those above."""
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        mount, limit, usage, prefix = _CGROUP_V1 if controllers else _CGROUP_V2
        # A container sees its own group at the top, whatever that is called outside.
        for level in (Path(group.lstrip("/")), *Path(group.lstrip("/")).parents):
            folder = root / "sys/fs/cgroup" / mount / level
            with contextlib.suppress(OSError, ValueError):  # no such level, or no limit
                room = int((folder / limit).read_text())
                with contextlib.suppress(OSError):
                    room -= int((folder / usage).read_text())
                    stats = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    # The page cache counts as used, but it can be freed.
                    room += sum(
                        int(stats.get(f"{prefix}{n}_file", 0)) for n in ("active", "inactive")
                    )
                yield room


def require_memory(n_bytes: float, job: Message, cure: Message) -> None:
    if n_bytes > _PIECE_BYTES and n_bytes > (available := available_bytes()):
        raise NoRoomError(
            "{job} needs about {needed:,.1f} GB of memory, and {available:,.1f} GB is available. "
            "{cure}",
            job=job,
            needed=n_bytes / 1000000000.0,
            available=available / 1000000000.0,
            cure=cure,
        )


def spooled(parts: Iterable[NDArray[Any]], dtype: DTypeLike) -> NDArray[Any]:
    """The parts joined in a temporary file: a flat, read-only array that loads as it is used."""
    with tempfile.TemporaryFile() as file:
        for part in parts:
            file.write(np.ascontiguousarray(part, dtype).data)
        return mapped(file, dtype)


def mapped(file: IO[bytes], dtype: DTypeLike) -> NDArray[Any]:
    """Map a temporary file as a read-only array, which stays valid after the file closes."""
    file.flush()
    data = _Spool(file.fileno(), 0, access=mmap.ACCESS_READ) if file.tell() else b""
    return np.frombuffer(data, dtype)


def joined(parts: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Join rows in memory, with no more than one part held beside the whole."""
    whole, filled = np.empty(shape, dtype), 0
    for part in parts:
        whole[filled : filled + len(part)] = part
        filled += len(part)
    return whole


def joined_like(
    source: NDArray[Any], parts: Iterable[NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike
) -> NDArray[Any]:
    """Join rows that are made from `source`: on disk if that is spooled, unless they are few."""
    if _spool_of(source) is None or math.prod(shape) * np.dtype(dtype).itemsize <= _PIECE_BYTES:
        return joined(parts, shape, dtype)
    return spooled(parts, dtype).reshape(shape)


def _spool_of(array: NDArray[Any]) -> _Spool | None:
    owner: Any = array
    while isinstance(owner, np.ndarray | memoryview):
        owner = owner.base if isinstance(owner, np.ndarray) else owner.obj
    return owner if isinstance(owner, _Spool) else None


def unload(array: NDArray[Any]) -> None:
    """If the array is spooled, give back the memory of whatever has been read from it."""
    if (spool := _spool_of(array)) is not None and hasattr(mmap, "MADV_DONTNEED"):
        spool.madvise(mmap.MADV_DONTNEED)


def pieces(array: NDArray[Any]) -> Iterator[tuple[slice, NDArray[Any]]]:
    """Yield the array's rows a few megabytes at a time, each piece with its place."""
    step = max(1, _PIECE_BYTES // max(8, 8 * array[:1].size))
    for start in range(0, len(array), step):
        rows = slice(start, min(start + step, len(array)))
        yield rows, array[rows]
        unload(array)


def rows_at(array: NDArray[Any], rows: NDArray[np.int64]) -> NDArray[Any]:
    """Return `array[rows]`, and give back the memory that reading a spooled array took."""
    taken: NDArray[Any] = array[rows]
    unload(array)
    return taken


@contextlib.contextmanager
def infrequent_gc() -> Iterator[None]:
    """Collect garbage less often. Reading and importing make many objects, and little of it."""
    before = gc.get_threshold()
    if not 0 < before[0] < MANY_OBJECTS:
        yield
        return
    gc.set_threshold(MANY_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*before)
