"""The output folder of a run: training into it, and filling it."""

import shlex
import warnings
from collections.abc import Callable
from pathlib import Path

from ladle import report
from ladle.cli import printing
from ladle.cli.options import Display
from ladle.errors import LadleError
from ladle.estimator import LDA, RoughFitWarning
from ladle.storage import tables
from ladle.storage.checkpoints import Checkpoint
from ladle.training.schedule import climbing_warning

MODEL, TOPICS, DOCUMENTS, REPORT = "model.ladle", "topics.csv", "documents.csv", "report.html"
CHECKPOINT = "checkpoint.ladle"  # takes the model's place while a --no-documents run goes on
EVERYTHING = (MODEL, TOPICS, DOCUMENTS, REPORT, CHECKPOINT)


def checkpoint_for(path: Path, no_documents: bool) -> Checkpoint:
    """For a run whose model goes to `path`."""
    return Checkpoint(path.with_name(CHECKPOINT) if no_documents else path, no_documents)


def train_into(
    path: Path, checkpoint: Checkpoint, lda: LDA, train: Callable[[], LDA], display: Display
) -> LDA:
    """Call `train`, a method of `lda`; then write its model to `path`, and the rest beside it."""
    how_to_go_on = f"Go on with: ladle resume {shlex.quote(str(checkpoint.path))}"
    try:
        with printing.progress_bar(display) as watch:
            warnings.filterwarnings("ignore", category=RoughFitWarning)  # said below, with flags
            lda.set_params(verbose=watch)
            lda = train()
    except (KeyboardInterrupt, LadleError) as error:
        if checkpoint.saved_sweep is None:
            raise
        if isinstance(error, LadleError):
            raise LadleError(f"{error} {how_to_go_on}") from None
        printing.tell(f"Stopped after {checkpoint.saved_sweep:,} sweeps, and saved. {how_to_go_on}")
        raise
    if checkpoint.withholds_documents:
        lda.save(path, documents=False)
    fill(path, lda, checkpoint.withholds_documents, display)
    if checkpoint.withholds_documents and checkpoint.path != path:
        checkpoint.path.unlink(missing_ok=True)
    return lda


def fill(path: Path, lda: LDA, no_documents: bool, display: Display) -> None:
    """Write the tables and the report beside the model that is at `path`."""
    topics, model = lda.topics(), lda.model_
    tables.write_topics(path.with_name(TOPICS), topics)
    tables.write_documents(path.with_name(DOCUMENTS), model)
    lda.report(path.with_name(REPORT), documents=not no_documents)
    printing.print_topics(topics, display, bool(model.names))
    if warning := climbing_warning(model.run, len(lda.corpus_.words)):
        printing.tell(f"Warning: {warning} Give more --sweeps.")
    printing.tell(
        f"Wrote {TOPICS}, {DOCUMENTS} and {path.name}. Open {path.with_name(REPORT)}", display
    )


def refresh_names(path: Path, lda: LDA) -> None:
    """Save the model, and bring up to date what `train` wrote beside it."""
    lda.save(path)
    if path.name == MODEL and path.with_name(TOPICS).is_file():
        tables.write_topics(path.with_name(TOPICS), lda.topics())
    page = path.with_name(REPORT)
    if (
        path.name == MODEL
        and page.is_file()
        and (quotes := report.quotes_documents(page)) is not None
    ):
        lda.report(page, documents=quotes)
