"""The app's small JSON files."""

from pathlib import Path
from typing import Any

import msgspec

from ladle.errors import LadleError
from ladle.storage.atomic import replacing


def read(path: Path, kind: Any) -> Any:
    """Read a record, or return None if there is no such file."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise LadleError(
            "{path} is damaged ({cause}). Delete it to go on.", path=path, cause=error
        ) from None


def write(path: Path, value: Any) -> None:
    with replacing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(value)))
