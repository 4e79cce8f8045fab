"""Receives files. The body is a line of JSON with their names and sizes, and then their bytes.

One request carries a whole folder, and nothing is kept unless all of it arrives.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, RawIOBase
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import msgspec

from ladle.app.folders import inside
from ladle.errors import LadleError
from ladle.locales import NOTHING, message_of, say
from ladle.runtime.platforms import scratch_folder

MOST_BYTES = 2 * 10**9  # of one upload; more is work for the command line
MOST_FILES = 100_000  # of one upload, which a browser must list
_LONGEST_LIST = 50_000_000  # bytes of the files' names
_DEEPEST = 30  # folders in a file's path
_CHUNK = 1 << 20  # bytes that are copied at once
_Listing = list[tuple[str, Annotated[int, msgspec.Meta(ge=0)]]]
TOO_MUCH = say(
    "The app takes up to {gigabytes} GB and {n_files:,} files at a time. Bring fewer.",
    gigabytes=MOST_BYTES // 10**9,
    n_files=MOST_FILES,
)
LIMITS = {"bytes": MOST_BYTES, "files": MOST_FILES, "said": TOO_MUCH}  # for upload.js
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


def _receive(chunks: Iterator[bytes], folder: Path) -> None:
    body = BufferedReader(_Body(chunks), _CHUNK)
    try:
        listing = msgspec.json.decode(body.readline(_LONGEST_LIST), type=_Listing)
    except (msgspec.DecodeError, UnicodeError):
        raise LadleError(_INCOMPLETE) from None
    total = sum(size for _, size in listing)
    if not listing:
        raise LadleError("There are no files in that folder.")
    if len(listing) > MOST_FILES or total > MOST_BYTES:
        raise LadleError(TOO_MUCH)
    if total > shutil.disk_usage(folder).free:
        raise LadleError("The disk has no room for these files.")
    for name, size in listing:
        with _opened(folder, name) as file:
            while size and (chunk := body.read(min(size, _CHUNK))):
                size -= file.write(chunk)
        if size:
            raise LadleError(_INCOMPLETE)
    if body.read(1):
        raise LadleError(_INCOMPLETE)


@contextmanager
def received(chunks: Iterator[bytes]) -> Iterator[Path]:
    """Receive files into a folder that lasts for the block, unless the block moves it."""
    with scratch_folder() as scratch:
        (folder := Path(scratch, "input")).mkdir()
        _receive(chunks, folder)
        try:
            yield folder
        except LadleError as error:  # the user knows the files by their own names
            raise LadleError(message_of(error).replacing(f"{folder}{os.sep}", NOTHING)) from None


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
    raise LadleError(said)
