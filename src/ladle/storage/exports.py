"""A model in the formats of other tools."""

from pathlib import Path
from typing import NamedTuple

from ladle.errors import LadleError
from ladle.model import Model
from ladle.storage import mallet, tables
from ladle.storage.claims import writable


class Exported(NamedTuple):
    files: list[Path]
    commands: list[str]  # that make the other tool go on from the files


def files_for(model: Model, path: Path, to: object) -> list[Path]:
    """What an export will write. `path` is a folder, or for MALLET a state that ends in .gz."""
    if str(to).lower() == "csv":
        names = ["topic_word.csv", "doc_topic.csv"][: 1 if model.documents is None else 2]
        return [path / name for name in names]
    if str(to).lower() != "mallet":
        raise LadleError(f"An export is to csv or mallet, not {to!r}.")
    if path.suffix == ".gz":
        return [path, path.with_name(f"{path.stem}.input.txt")]
    return [path / "state.gz", path / "input.txt"]


def export(model: Model, path: Path, to: str) -> Exported:
    files = files_for(model, path, to)
    with writable(files[0].parent):
        if to.lower() == "mallet":
            return Exported(files, mallet.write_state(model, *files))
        for file, write in zip(
            files, (tables.write_topic_word, tables.write_documents), strict=False
        ):
            write(file, model)
    return Exported(files, [])
