"""Bytes to text."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path

from ladle.errors import LadleError, UnclearError
from ladle.locales import say

USUAL_ENCODINGS = ("utf-8", "gb18030", "big5", "cp1252", "shift_jis", "cp949", "cp1251")
LENIENT = ":replace"  # after an encoding's name, as in PYTHONIOENCODING
_DETECTION_BYTES = 1 << 26
_SUPERSETS: dict[str | None, str] = {"ascii": "utf-8", "iso8859-1": "cp1252"}
_LEAST_CONFIDENCE = 0.03  # UTF-8 with one stray byte falls below this


def detect_encoding(data: bytes, among: Sequence[str] | None = None) -> tuple[str | None, float]:
    """Return the encoding and its confidence. The encoding is None if the bytes are not text."""
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=among,
        exclude_encodings=["utf-7", "hz"],  # plain ASCII can look like these
        prefer_superset=False,
        compat_names=False,
    )
    return _SUPERSETS.get(found["encoding"], found["encoding"]), found["confidence"]


class TextFile:
    """A file that can be read as lines, any number of times."""

    def __init__(self, path: Path, name: str | None = None, encoding: str | None = None) -> None:
        self.path, self.name = path, name or str(path)
        with path.open("rb") as file:
            head = file.read(_DETECTION_BYTES)
        found, confidence = (encoding, 1) if encoding else detect_encoding(head)
        is_clear = found is not None and (confidence >= _LEAST_CONFIDENCE or not head)
        self.is_binary = not is_clear and b"\0" in head
        if found is not None and not is_clear and not self.is_binary:
            raise UnclearError(
                say(
                    "The encoding of {name} is unclear; it may be damaged. Save it as UTF-8, or "
                    "give the option {option[encoding]}, such as utf-8, cp1252 or gb18030. With "
                    "utf-8:replace, damaged characters are skipped.",
                    name=self.name,
                ),
                "encoding",
                self._examples(),
            )
        self.encoding = found or "utf-8"
        self._codec = self.encoding.removesuffix(LENIENT)
        try:
            io.TextIOWrapper(io.BytesIO(), self._codec)
        except LookupError:
            raise LadleError(
                "{encoding!r} is not an encoding. Try utf-8, cp1252, gb18030, big5 or shift_jis.",
                encoding=encoding,
            ) from None

    def __iter__(self) -> Iterator[str]:
        """Yield the lines, each ending in \\n and without a byte-order mark."""
        try:
            errors = "replace" if self.encoding.endswith(LENIENT) else "strict"
            with self.path.open(encoding=self._codec, errors=errors) as file:
                yield from map(str.removeprefix, file, repeat("\ufeff"))
        except UnicodeError:
            raise UnclearError(
                say(
                    "{name} has bytes that are not {encoding} text. Give the option "
                    "{option[encoding]}, such as utf-8, cp1252, gb18030, big5 or shift_jis. With "
                    "{encoding}:replace, damaged characters are skipped.",
                    name=self.name,
                    encoding=self.encoding,
                ),
                "encoding",
                self._examples(),
            ) from None

    def _examples(self) -> dict[str, str]:
        """Show the first stretch that is not plain ASCII, as each usual encoding would read it."""
        with self.path.open("rb") as file:
            head = file.read(_DETECTION_BYTES)
        found = re.search(rb"[\x80-\xff]", head)
        start = max(0, found.start() - 40) if found else 0
        stretch, examples = head[start : start + 240], {}
        is_whole = len(head) < _DETECTION_BYTES
        for name in USUAL_ENCODINGS:
            is_damaged = not is_whole or "\ufffd" in head.decode(name, "replace")
            examples[name + LENIENT * is_damaged] = stretch.decode(name, "replace")[:100]
        return examples

    def read(self) -> str:
        return "".join(self)


def read_lines(path: Path) -> list[str]:
    """Return the stripped lines of a small file, without blank ones."""
    return [line.strip() for line in TextFile(path) if line.strip()]
