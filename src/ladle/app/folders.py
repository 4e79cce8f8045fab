"""Makes a folder under a name that nothing has yet."""

from itertools import count
from pathlib import Path


def new_folder(parent: Path, name: str, first: int | None = None) -> Path:
    """Makes the first free of name-1, name-2 and so on. Without `first`, the bare name is tried."""
    for number in count(first or 1):
        folder = parent / (name if number == 1 and not first else f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder
