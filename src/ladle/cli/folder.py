"""The output folder of a run: claiming it, training into it, and filling it."""

import shlex
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from ladle import cluster, report
from ladle.cli import printing
from ladle.cli.options import Showing
from ladle.errors import LadleError
from ladle.evaluate.diagnostics import without_documents
from ladle.evaluate.topics import topic_table
from ladle.model import Model
from ladle.sampling.schedule import climbing_warning
from ladle.sampling.training import Start, Training
from ladle.storage import model_file, tables

MODEL, TOPICS, DOCUMENTS, REPORT = "model.ladle", "topics.csv", "documents.csv", "report.html"
CHECKPOINT = "checkpoint.ladle"  # takes the model's place while a --no-documents run goes on
EVERYTHING = (MODEL, TOPICS, DOCUMENTS, REPORT, CHECKPOINT)


@contextmanager
def claimed(folder: Path, names: Sequence[str], force: bool) -> Iterator[None]:
    """Make sure, before any long work, that these files can be written. Failure leaves no trace."""
    for path in (folder / name for name in names):
        if path.is_dir():
            raise LadleError(f"{path} is a folder, where a file must go. Name a file.")
        if path.is_file() and not force:
            raise LadleError(
                f"{path} already exists. Choose another place, or overwrite it with --force."
            )
    made = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    try:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            raise LadleError(
                f"The folder {folder} can't be written: {error.strerror}. Choose another with -o."
            ) from None
        yield
    except BaseException:
        for parent in made:
            with suppress(OSError):
                parent.rmdir()
        raise


def train_into(
    path: Path, start: Start, client: Any, jobs: int, no_documents: bool, showing: Showing
) -> None:
    """Train with checkpoints; then write the model to `path`, and the rest beside it."""
    no_documents = no_documents or path.name == CHECKPOINT
    checkpoint = path.with_name(CHECKPOINT) if no_documents else path
    path = path.with_name(MODEL) if path.name == CHECKPOINT else path
    how_to_go_on = f"Go on with: ladle resume {shlex.quote(str(checkpoint))}"
    training = Training(start, partial(cluster.engine_for, client, jobs))
    try:
        with printing.progress_bar(showing) as watch:
            model = training.run(watch, partial(model_file.save, path=checkpoint))
    except (KeyboardInterrupt, LadleError) as error:
        if training.model is None:
            raise
        if isinstance(error, LadleError):
            raise LadleError(
                f"{error} {how_to_go_on}" if checkpoint.is_file() else str(error)
            ) from None
        printing.tell(f"Stopped after {training.model.run.sweep:,} sweeps. Saving.")
        model_file.save(training.model, checkpoint)
        printing.tell(how_to_go_on)
        raise
    model_file.save(without_documents(model) if no_documents else model, path)
    topics = topic_table(model)
    tables.write_topics(path.with_name(TOPICS), topics)
    tables.write_documents(path.with_name(DOCUMENTS), model)
    report.write(model, path.with_name(REPORT), not no_documents)
    if no_documents:
        checkpoint.unlink(missing_ok=True)
    printing.print_topics(topics, showing, bool(model.names))
    if warning := climbing_warning(model.run, len(start.corpus.words)):
        printing.tell(f"Warning: {warning} Give more --sweeps.")
    printing.tell(
        f"Wrote {TOPICS}, {DOCUMENTS} and {path.name}. Open {path.with_name(REPORT)}", showing
    )


def refresh_names(path: Path, model: Model) -> None:
    """Save the model, and bring up to date what `train` wrote beside it."""
    model_file.save(model, path)
    if path.name == MODEL and path.with_name(TOPICS).is_file():
        tables.write_topics(path.with_name(TOPICS), topic_table(model))
    if path.name == MODEL and (page := path.with_name(REPORT)).is_file():
        with page.open("rb") as file:
            quotes = report.WITHOUT_DOCUMENTS.encode() not in file.read(200)
        report.write(model, page, quotes)
