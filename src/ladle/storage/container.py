"""A zip file of arrays, JSON and tables, each under a checksum. See docs/model-file.md."""

import hashlib
import io
import json
import math
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from ladle.locales import say
from ladle.runtime.memory import pieces, require_memory, spooled
from ladle.storage import metadata

MANIFEST = "manifest.json"
_COMPRESSED = ("texts.npy",)
_CHUNK = 1 << 23
_ITEMS_AT_ONCE = 10_000
_JSON_GROWTH = 10  # about how many bytes of Python objects a byte of JSON becomes


def write(file: BinaryIO, manifest: dict[str, Any], members: Mapping[str, Any]) -> None:
    """Write a container. Members named *.npy are arrays, *.arrow tables, and the rest JSON."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(name: str, chunks: Iterable[Any]) -> str:
            digest = hashlib.sha256()
            place = zipfile.ZipInfo(name) if name in _COMPRESSED else name  # the first is stored
            with archive.open(place, "w", force_zip64=True) as member:
                for chunk in chunks:
                    digest.update(chunk)
                    member.write(chunk)
            return digest.hexdigest()

        sums = {name: add(name, _chunks(name, value)) for name, value in members.items()}
        add(MANIFEST, [_json_bytes(manifest | {"sha256": sums})])


def _chunks(name: str, value: Any) -> Iterable[Any]:
    if name.endswith(".npy"):
        return _array_chunks(value)
    return [metadata.encode(value)] if name.endswith(".arrow") else _json_chunks(value)


def _json_chunks(value: Any) -> Iterator[bytes]:
    """Yield a record's JSON, with its lists in parts. As one string, they can take gigabytes."""
    if isinstance(value, dict) and value:
        for number, (name, item) in enumerate(value.items()):
            yield (b", " if number else b"{") + _json_bytes(str(name)) + b": "
            yield from _json_chunks(item)
        yield b"}"
    elif isinstance(value, list) and value:
        for first in range(0, len(value), _ITEMS_AT_ONCE):
            part = _json_bytes(value[first : first + _ITEMS_AT_ONCE])
            yield (b", " if first else b"[") + part[1:-1]
        yield b"]"
    else:
        yield _json_bytes(value)


def _json_bytes(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False, allow_nan=False).encode(errors="backslashreplace")


def _array_chunks(array: NDArray[Any]) -> Iterator[bytes]:
    dtype = array.dtype.newbyteorder("<")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": dtype.str, "fortran_order": False, "shape": array.shape}
    )
    yield header.getvalue()
    for _, piece in pieces(array):
        yield piece.astype(dtype, copy=False).tobytes()


class Container:
    """Raises ValueError, KeyError or the errors of zipfile for anything that is not as written."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._require_room(MANIFEST, _JSON_GROWTH)
        self.manifest = json.loads(archive.read(MANIFEST))

    def _require_room(self, name: str, growth: int) -> None:
        size = self._archive.getinfo(name).file_size
        require_memory(
            size * growth, say("Opening this model"), say("Open it on a larger machine.")
        )

    def _verify(self, name: str, digest: Any) -> None:
        if digest.hexdigest() != self.manifest["sha256"][name]:
            raise ValueError(f"{name} doesn't match its checksum")

    def records(self) -> dict[str, Any]:
        """Read every member but the arrays, by name."""
        found = {}
        for name in self.manifest["sha256"]:
            if not name.endswith(".npy"):
                self._require_room(name, _JSON_GROWTH)
                data = self._archive.read(name)
                self._verify(name, hashlib.sha256(data))
                found[name] = metadata.decode(data) if name.endswith(".arrow") else json.loads(data)
        return found

    def array(
        self, name: str, dtypes: str, shape: tuple[int, ...], spool: bool = False
    ) -> NDArray[Any]:
        """Yield an array of this shape, and one of these types. With `spool` it stays on disk."""
        with self._archive.open(name) as member:
            header = member.read(10)
            header += member.read(int.from_bytes(header[8:], "little"))
            found, is_fortran, dtype = np.lib.format.read_array_header_1_0(io.BytesIO(header[8:]))
            size = self._archive.getinfo(name).file_size - len(header)
            if (
                dtype.str not in dtypes.split()
                or found != shape
                or is_fortran
                or size != math.prod(shape) * dtype.itemsize
            ):
                raise ValueError(f"{name} has the wrong type or shape")
            digest = hashlib.sha256(header)

            def chunks() -> Iterator[NDArray[Any]]:
                while chunk := member.read(_CHUNK):
                    digest.update(chunk)
                    yield np.frombuffer(chunk, dtype)

            if spool:
                array = spooled(chunks(), dtype.newbyteorder("="))
            else:
                self._require_room(name, 1)
                array, filled = np.zeros(math.prod(shape), dtype.newbyteorder("=")), 0
                for chunk in chunks():
                    array[filled : (filled := filled + len(chunk))] = chunk
        self._verify(name, digest)
        return array.reshape(shape)
