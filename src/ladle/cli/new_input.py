"""Reads input for a model that exists, whole or a part at a time."""

from collections.abc import Iterator, Sequence
from itertools import chain

from ladle.cli import printing, values
from ladle.cli.options import Display, Reading
from ladle.corpus import Corpus
from ladle.corpus.adding import count_sources
from ladle.corpus.alignment import Aligned, Aligner, unknown_warning
from ladle.errors import LadleError
from ladle.model import Model
from ladle.readers import building
from ladle.readers.common import Document, Findings
from ladle.readers.file_groups import counts_or_documents
from ladle.readers.formats.counts import Counts
from ladle.readers.intake import take_in
from ladle.runtime.progress import activity

_CHUNK_CHARACTERS, _CHUNK_CELLS = 8_000_000, 2_000_000


def chunks(
    inputs: Sequence[str],
    reading: Reading,
    model: Model,
    display: Display,
    grow: bool = False,
    whole: bool = False,
) -> Iterator[Corpus]:
    """The input in the model's vocabulary. Afterwards, says what was skipped."""
    findings = Findings()
    n_documents = n_known = n_unknown = 0
    aligner = model.aligner(grow)
    content = counts_or_documents(
        building.open_input(inputs, values.read_options(reading, model), findings)
    )
    split, first_id = building.check_split(reading.split), 0
    if grow and model.documents:
        split = split or model.documents.corpus.facts.split
        first_id = count_sources(model.documents.corpus)
    for corpus, unknown in _aligned(content, aligner, split, model.n_topics, whole, first_id):
        n_documents, n_known, n_unknown = (
            n_documents + len(corpus),
            n_known + len(corpus.words),
            n_unknown + int(unknown.sum()),
        )
        yield corpus
    printing.tell_left_out(vars(findings))
    if not n_documents:
        raise LadleError("The input has no documents.")
    column = (
        f" (text column {', '.join(dict.fromkeys(findings.text_columns))})"
        if findings.text_columns
        else ""
    )
    blank = f", and {findings.blank_rows:,} blank rows" if findings.blank_rows else ""
    printing.tell(
        f"Read {n_documents:,} documents{column} with {n_known:,} known tokens; "
        f"skipped {n_unknown:,} unknown ones{blank}.",
        display,
    )
    if warning := unknown_warning(n_known, n_unknown):
        printing.tell(f"Warning: {warning}")


@activity("Reading", "documents")
def read(
    inputs: Sequence[str], reading: Reading, model: Model, display: Display, grow: bool = False
) -> Corpus:
    (corpus,) = chunks(inputs, reading, model, display, grow, whole=True)
    return corpus.with_facts(source=building.source_of(inputs, values.read_options(reading)))


def _aligned(
    content: Counts | Iterator[Document],
    aligner: Aligner,
    split: int | None,
    n_topics: int,
    whole: bool,
    first_id: int,
) -> Iterator[Aligned]:
    if isinstance(content, Counts):
        yield aligner.align(
            Corpus.from_matrix(content.matrix, vocabulary=content.vocabulary, ids=content.ids)
        )
        return

    def chunk() -> Iterator[Document]:
        size = 0
        for count, document in enumerate(content, 1):
            yield document
            size += len(document.text) + 200
            if not whole and (size > _CHUNK_CHARACTERS or count * n_topics > _CHUNK_CELLS):
                return

    n_rows = first_id
    for first in content:
        intake = take_in(chain([first], chunk()), aligner.text_steps.cutter(), split)
        yield aligner.from_intake(intake, n_rows)
        n_rows += sum(passage <= 1 for passage in intake.passages)
