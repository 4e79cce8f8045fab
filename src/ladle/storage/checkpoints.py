"""The file that a run is saved to as it goes."""

import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from ladle.errors import LadleError
from ladle.model import Model
from ladle.storage import model_file


@dataclass
class Checkpoint:
    """One that `withholds_documents` stands in for a model that is to be saved without them."""

    path: Path
    withholds_documents: bool = False
    saved_sweep: int | None = None  # of the last model that it took

    @classmethod
    def checked(cls, given: object) -> "Checkpoint":
        if not isinstance(given, str | os.PathLike | Checkpoint):
            raise LadleError(f"checkpoint must be the path of a file, not {given!r}.")
        checkpoint = given if isinstance(given, Checkpoint) else cls(Path(given).expanduser())
        if checkpoint.path.is_dir():
            raise LadleError(f"The checkpoint {checkpoint.path} is a folder. Name a file.")
        try:
            tempfile.TemporaryFile(dir=checkpoint.path.parent).close()
        except OSError as error:
            raise LadleError(
                f"The checkpoint {checkpoint.path} can't be written: {error.strerror}."
            ) from None
        return checkpoint

    def save(self, model: Model) -> None:
        model_file.save(replace(model, withholds_documents=self.withholds_documents), self.path)
        self.saved_sweep = model.run.sweep
