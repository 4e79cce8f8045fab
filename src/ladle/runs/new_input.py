"""Reads input for a model that exists, whole or a part at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from operator import add
from typing import NamedTuple

from ladle.corpus import Corpus
from ladle.corpus.adding import count_sources
from ladle.corpus.alignment import Aligned, Aligner, unknown_warning
from ladle.corpus.base import RowCounts
from ladle.errors import LadleError, warn
from ladle.model import Model
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Findings
from ladle.readers.facts import as_facts
from ladle.readers.file_groups import counts_or_documents
from ladle.readers.formats.counts import Counts
from ladle.readers.inputs import open_input
from ladle.readers.intake import take_in
from ladle.readers.sources import source_of
from ladle.runtime.progress import activity

_CHUNK_CHARACTERS = 8_000_000  # that are read at once, which bounds the memory of `infer`
_CHUNK_CELLS = 2_000_000  # documents times topics, likewise


class Tally(NamedTuple):
    findings: Findings
    rows: RowCounts
    n_known: int  # tokens
    n_unknown: int


@dataclass(frozen=True)
class NewInput:
    """`when_read` is told at the end what was read and skipped."""

    paths: Sequence[str]
    options: ReadOptions
    when_read: Callable[[Tally], None]

    def chunks(self, model: Model, grow: bool = False, whole: bool = False) -> Iterator[Corpus]:
        """Yield the input in the model's vocabulary. Its own text columns are tried first."""
        facts = model.documents.corpus.facts if model.documents else as_facts(model.summary)
        options, findings = replace(self.options, usual_text=facts.text_columns or ()), Findings()
        if facts.separate:
            options = replace(options, usual_separate=True)
        rows, n_known, n_unknown = RowCounts(0, 0, 0), 0, 0
        aligner = model.aligner(grow)
        content = counts_or_documents(open_input(self.paths, options, findings))
        split, first_id = options.split, 0
        if grow and model.documents:
            split, first_id = split or facts.split, count_sources(model.documents.corpus)
        for corpus, unknown in _aligned(content, aligner, split, model.n_topics, whole, first_id):
            rows = RowCounts(*map(add, rows, corpus.row_counts))
            n_known += len(corpus.words)
            n_unknown += int(unknown.sum())
            yield corpus
        self.when_read(Tally(findings, rows, n_known, n_unknown))
        if not sum(rows):
            raise LadleError("The input has no documents.")
        if warning := unknown_warning(n_known, n_unknown):
            warn(warning)

    @activity("Reading", "documents")
    def read(self, model: Model, grow: bool = False) -> Corpus:
        (corpus,) = self.chunks(model, grow, whole=True)
        return corpus.with_facts(source=source_of(self.paths, self.options))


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
