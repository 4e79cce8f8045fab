"""Takes in documents once, a batch at a time, and keeps numbers and compressed texts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tokens import Batch, Join, only_documents
from ladle.errors import LadleError
from ladle.options.text import TextOptions
from ladle.readers.common import Document
from ladle.readers.months import with_serial_dates
from ladle.readers.stored_texts import MOST_CHARACTERS, Block, Texts
from ladle.readers.text_batches import (
    BLANK,
    NO_ANSWER,
    Digests,
    Renumbering,
    cut_batch,
    cut_in_worker,
)
from ladle.readers.worker_pool import WorkerPool
from ladle.runtime.memory import infrequent_gc
from ladle.runtime.progress import advance
from ladle.text.cutting import GAP, Cutter, NewWords, Numbering, Rules
from ladle.text.passages import passages
from ladle.text.repeats import Repeat
from ladle.text.steps import Cut

SOURCE = "source_id"
_BATCH_CHARACTERS = 2_000_000
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,15})?", re.ASCII)


@dataclass
class Intake:
    """A row for each document or passage, beside its words."""

    cut: Cut
    ids: list[str | None] = field(default_factory=list)
    passages: list[int] = field(default_factory=list)  # from 1; 0 for a whole document
    columns: dict[str, list[str]] = field(default_factory=dict)
    excerpts: list[str] = field(default_factory=list)
    digests: list[Digests] = field(default_factory=list)  # by batch
    texts: Texts = field(default_factory=Texts)
    split: int | None = None
    rules: Rules = field(default_factory=Rules)
    repeated_lines: list[Repeat] | None = None  # once they have been looked for

    def add_rows(self, documents: Sequence[Document], passages: Sequence[int]) -> None:
        """Add the ids and metadata of these documents."""
        rows = [document.fields for document in documents]
        for name in dict.fromkeys(chain.from_iterable(rows)):
            if name not in self.columns:
                self.columns[name] = [""] * len(self.ids)
        for name, values in self.columns.items():
            cells = [row.get(name, "") for row in rows]
            shared = {cell: cell for cell in cells}  # equal cells then take the memory of one
            values += [shared[cell] for cell in cells]
        self.ids += [document.id for document in documents]
        self.passages += passages

    def final_ids(self, first: int = 0) -> "pd.Index[Any]":
        """Return the ids as given, or else row numbers from `first`."""
        if not any(self.passages) and all(given is None for given in self.ids):
            return pd.RangeIndex(first, first + len(self.ids))
        rows = first - 1 + np.cumsum(np.array(self.passages, np.int64) <= 1)
        parts = zip(self.ids, rows.tolist(), self.passages, strict=True)
        wholes = ((str(row if given is None else given), n) for given, row, n in parts)
        return pd.Index([f"{id}#{n}" if n else id for id, n in wholes], dtype=object)

    def metadata(self, first: int = 0) -> pd.DataFrame:
        typed = {
            name: typed_column(with_serial_dates(name, values))
            for name, values in self.columns.items()
        }
        table = pd.DataFrame(typed, index=pd.RangeIndex(len(self.ids)))
        if not self.split:
            return table
        ids = zip(map(str, self.final_ids(first)), self.passages, strict=True)
        return with_sources(table, [id.removesuffix(f"#{n}") if n else id for id, n in ids])

    def originals(self) -> NDArray[np.int64]:
        """Find each row's first one with the same answer."""
        digests = np.concatenate(self.digests)
        _, firsts, kinds = np.unique(digests, return_index=True, return_inverse=True)
        is_answer = ~np.isin(digests, [BLANK, NO_ANSWER])
        return np.where(is_answer, firsts[kinds], np.arange(len(digests)))

    def only(self, is_kept: NDArray[np.bool_]) -> "Intake":
        """Keep only these rows' words, texts and digests. Take ids and metadata first."""
        batches = list(only_documents(self.cut, is_kept))
        excerpts = list(compress(self.excerpts, is_kept))
        digests = [np.concatenate(self.digests)[is_kept]]
        cut, texts = Cut(self.cut.words, batches), self.texts.only(is_kept)
        return Intake(cut, excerpts=excerpts, digests=digests, texts=texts, rules=self.rules)

    def no_answer_rows(self) -> list[int]:
        return list(np.flatnonzero(np.concatenate(self.digests) == NO_ANSWER).tolist())


def with_sources(metadata: pd.DataFrame, sources: Sequence[str]) -> pd.DataFrame:
    """Add a last column with the id of the document that each passage was cut from."""
    free = SOURCE
    while free in metadata:
        free += "_input"
    return metadata.rename(columns={SOURCE: free}).assign(
        **{SOURCE: pd.Series(sources, dtype=object)}
    )


def typed_column(values: list[str]) -> Any:
    """Convert to numbers if that changes no value's spelling, so 007 and 1.10 stay text."""
    distinct = set(values) - {""}
    if distinct and all(map(_NUMBER.fullmatch, distinct)):
        if not any("." in value or value == "-0" for value in distinct):
            whole = [int(value) if value else None for value in values]
            return pd.array(whole, "Int64") if "" in values else np.array(whole)
        if all(
            value in (repr(float(value)), repr(float(value)).removesuffix(".0"))
            for value in distinct
        ):
            return np.array([float(value or "nan") for value in values])
    return pd.Series(values, dtype=object)


@infrequent_gc()
def take_in(
    documents: Iterable[Document],
    cutter: Cutter,
    split: int | None = None,
    pool: WorkerPool | None = None,
) -> Intake:
    """Cut documents into words. A `pool` changes no result, and takes no user's tokenizer."""
    intake = Intake(Cut([], []), split=split, rules=cutter.rules)
    renumbering = Renumbering(cutter.words)

    def batches() -> Iterator[list[str]]:
        for rows, numbers in _in_batches(documents, split):
            intake.add_rows(rows, numbers)
            yield [row.text for row in rows]

    def blocks() -> Iterator[Block]:
        for batch, excerpts, digests, block, words in (
            pool.results(partial(cut_in_worker, b, cutter.terms, cutter.rules) for b in batches())
            if pool
            else (cut_batch(texts, cutter) for texts in batches())
        ):
            ids = batch.ids if words is None else renumbering.table(words)[batch.ids]
            intake.cut.batches.append(Batch(ids, batch.lengths))
            intake.excerpts += excerpts
            intake.digests.append(digests)
            advance(len(excerpts), "documents")
            yield block

    intake.texts = Texts.joined(blocks())
    intake.cut.words.extend(cutter.words)
    return intake


def _in_batches(
    documents: Iterable[Document], split: int | None
) -> Iterator[tuple[list[Document], list[int]]]:
    """Yield batches of documents or their passages, with the passages' numbers."""
    rows, numbers, size = [], [], 0
    for document in documents:
        parts = (
            [document._replace(text=part) for part in passages(document.text, split)]
            if split
            else [document]
        )
        for number, part in enumerate(parts, len(parts) > 1):
            rows.append(part)
            numbers.append(number)
            if (size := size + len(part.text) + 50) > _BATCH_CHARACTERS:
                yield rows, numbers
                rows, numbers, size = [], [], 0
    yield rows, numbers


@infrequent_gc()
def joined(parts: Iterable[tuple[Intake, NewWords]], join: Join) -> Intake:
    """Join the intakes of consecutive files. `join` decides where all the ids lie."""
    whole, words = Intake(Cut([], [])), Numbering({None: GAP})
    renumbering, lengths = Renumbering(words), []

    def renumbered() -> Iterator[NDArray[np.int32]]:
        for part, new_words in parts:
            whole.split, whole.rules = part.split, part.rules
            for name in whole.columns | part.columns:
                values = whole.columns.setdefault(name, [""] * len(whole.ids))
                values += part.columns.get(name, [""] * len(part.ids))
            for name in ("ids", "passages", "excerpts", "digests"):
                getattr(whole, name).extend(getattr(part, name))
            whole.texts = Texts.joined([*whole.texts.blocks, *part.texts.blocks])
            renumber = renumbering.table(new_words)
            advance(len(part.ids), "documents")
            for batch in part.cut:
                lengths.append(batch.lengths)
                yield renumber[batch.ids]

    ids = join(renumbered())
    ends = np.cumsum([batch.sum() for batch in lengths])
    whole.cut.batches.extend(map(Batch, np.split(ids, ends[:-1]), lengths))
    whole.cut.words.extend(words)
    return whole


def commonest(words: Sequence[str], counts: Any, n: int = 20) -> list[str]:
    """Return the commonest words. Ties go by the alphabet, not by the order of reading."""
    floor = max(1, np.sort(counts)[-n:][0]) if len(counts) else 1
    return [
        word
        for _, word in sorted(
            (-counts[w], words[w]) for w in np.flatnonzero(counts >= floor).tolist()
        )[:n]
    ]


def cut_again(intake: Intake, options: TextOptions, rules: Rules) -> Intake:
    """Cut the texts by rules that only all of them together could show."""
    if not all(block.data for block in intake.texts.blocks):
        raise LadleError(
            "Ladle must cut these texts again, for {option[drop_repeated]} or for a language that "
            "comes late, and can do so for at most {most_characters:,} characters.",
            most_characters=MOST_CHARACTERS,
        )
    cutter = Cutter(options.terms, options.tokenizer, rules)
    batches = [cutter(cutter.answers_in(block.texts())) for block in intake.texts.blocks]
    return replace(intake, cut=Cut(list(cutter.words), batches), rules=rules)
