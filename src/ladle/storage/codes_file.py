"""A file of people's codes that knows its texts by their keys, and so fits any model of them."""

import zipfile
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from ladle.corpus.coding import Coding
from ladle.errors import LadleError
from ladle.storage import coding_members, container
from ladle.storage.atomic import replacing
from ladle.storage.model_file import DAMAGE

_FORMAT, _VERSION = "ladle-codes", 1


class KeyedCodes(NamedTuple):
    keys: NDArray[np.uint64]  # of the texts, which `coding` numbers in this order
    coding: Coding
    known: list[str]  # digests of models' own codings that add nothing to this one


def save(codes: KeyedCodes, path: Path) -> None:
    manifest = {
        "format": _FORMAT,
        "version": _VERSION,
        "texts": len(codes.keys),
        "known": codes.known,
    }
    with replacing(path) as file:
        container.write(
            file, manifest, {"keys.npy": codes.keys} | coding_members.members_of(codes.coding)
        )


def load(path: Path) -> KeyedCodes:
    """Read the file. If there is none, there are no codes."""
    if not path.exists():
        return KeyedCodes(np.empty(0, np.uint64), Coding(), [])
    try:
        with zipfile.ZipFile(path) as archive:
            stored = container.Container(archive)
            if (stored.manifest["format"], stored.manifest["version"]) != (_FORMAT, _VERSION):
                raise ValueError("it has another format, perhaps of a newer Ladle")
            keys = stored.array("keys.npy", "<u8", (stored.manifest["texts"],))
            coding = coding_members.coding_from(
                stored.records()["coding.json"], stored.array, len(keys)
            )
            return KeyedCodes(keys, coding, msgspec.convert(stored.manifest["known"], list[str]))
    except (zipfile.BadZipFile, *DAMAGE) as error:
        raise LadleError(
            "{path} has the codes, but can't be read: {cause}. Put back a copy of it, or move it "
            "away to go on without them.",
            path=path,
            cause=str(error)[:200],
        ) from None
