"""Bytes to text."""

import io
from collections.abc import Iterator
from pathlib import Path

from ladle.errors import LadleError

_DETECTION_BYTES = 1 << 26


def detect_encoding(data: bytes) -> str | None:
    """None for bytes that are not text."""
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        exclude_encodings=["utf-7", "hz"],  # plain ASCII can look like these
        prefer_superset=False,
        compat_names=False,
    )["encoding"]
    return "utf-8" if found == "ascii" else found


class TextFile:
    """A file that can be read as lines, any number of times."""

    def __init__(self, path: Path, name: str | None = None, encoding: str | None = None) -> None:
        self.path, self.name = path, name or str(path)
        with path.open("rb") as file:
            head = file.read(_DETECTION_BYTES)
        found = encoding or detect_encoding(head)
        self.is_binary = found is None and b"\0" in head
        self.encoding = found or "utf-8"
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise LadleError(
                f"{encoding!r} is not an encoding. Try utf-8, cp1252, gb18030, big5 or shift_jis."
            ) from None

    def __iter__(self) -> Iterator[str]:
        """Lines that end in \\n, whatever they ended in, less any byte-order mark."""
        try:
            with self.path.open(encoding=self.encoding) as file:
                for line in file:
                    yield line.removeprefix("\ufeff")
        except UnicodeError:
            raise LadleError(
                f"{self.name} has bytes that are not {self.encoding} text. Name its encoding with "
                "--encoding, such as utf-8, cp1252, gb18030, big5 or shift_jis."
            ) from None

    def read(self) -> str:
        return "".join(self)


def read_lines(path: Path) -> list[str]:
    """The lines of a small file, stripped, less blank ones."""
    return [line.strip() for line in TextFile(path) if line.strip()]
