"""The app's small JSON files."""

from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from ladle.errors import LadleError
from ladle.locales import say
from ladle.storage.atomic import replacing


class DamagedError(LadleError):
    """A file of the app's that the user can have set aside."""

    def __init__(self, path: Path, cause: Exception) -> None:
        super().__init__(say("{path} is damaged ({cause}).", path=path, cause=cause))
        self.path = path


def read(path: Path, kind: Any) -> Any:
    """Read a record, or return None if there is no such file."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise DamagedError(path, error) from None


def write(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(value)))


def copy_of(path: Path) -> Path:
    """Name the second copy of a record that holds the user's work."""
    return path.with_name(f"{path.name}.copy")


def set_aside(path: Path) -> None:
    """Keep a damaged file under another name, and put any second copy in its place."""
    places = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
    path.rename(next(place for place in places if not place.exists()))
    if copy_of(path).is_file():
        copy_of(path).rename(path)
