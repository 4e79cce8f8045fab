"""Receives files. The body is a line of JSON with their names and sizes, and then their bytes.

One request carries a whole folder, and nothing is kept unless all of it arrives.
"""

import shutil
from collections.abc import Iterator
from io import BufferedReader, RawIOBase
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import msgspec

from ladle.app.projects import inside
from ladle.errors import LadleError
from ladle.locales import say

MOST_BYTES, MOST_FILES = 2 * 10**9, 100_000
_LONGEST_LIST, _DEEPEST, _CHUNK = 50_000_000, 30, 1 << 20
_Listing = list[tuple[str, Annotated[int, msgspec.Meta(ge=0)]]]
TOO_MUCH = say(
    "The app takes up to {gigabytes} GB and {n_files:,} files at a time. For more, use the "
    "command ladle train.",
    gigabytes=MOST_BYTES // 10**9,
    n_files=MOST_FILES,
)
_INCOMPLETE = say("The files did not arrive whole. Choose them again.")


class _Body(RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or next(self._chunks, b"")
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def receive(chunks: Iterator[bytes], folder: Path) -> None:
    body = BufferedReader(_Body(chunks), _CHUNK)
    try:
        listing = msgspec.json.decode(body.readline(_LONGEST_LIST), type=_Listing)
    except (msgspec.DecodeError, UnicodeError):
        raise LadleError(_INCOMPLETE.en) from None
    total = sum(size for _, size in listing)
    if not listing:
        raise LadleError(say("There are no files in that folder.").en)
    if len(listing) > MOST_FILES or total > MOST_BYTES:
        raise LadleError(TOO_MUCH.en)
    if total > shutil.disk_usage(folder).free:
        raise LadleError(say("The disk has no room for these files.").en)
    for name, size in listing:
        with _opened(folder, name) as file:
            while size and (chunk := body.read(min(size, _CHUNK))):
                size -= file.write(chunk)
        if size:
            raise LadleError(_INCOMPLETE.en)
    if body.read(1):
        raise LadleError(_INCOMPLETE.en)


def _opened(folder: Path, name: str) -> Any:
    path = PurePosixPath(name.replace("\\", "/"))
    try:
        if path.is_absolute() or ".." in path.parts or not 0 < len(path.parts) <= _DEEPEST:
            raise ValueError
        place = inside(folder, folder.joinpath(*path.parts))
        place.parent.mkdir(parents=True, exist_ok=True)
        return place.open("xb")
    except FileExistsError:
        said = say("Two of the files are called {name}. Rename one of them.", name=name[:200])
    except (ValueError, OSError):
        said = say("A file can't be called {name} here. Rename it.", name=name[:200])
    raise LadleError(said.en)
