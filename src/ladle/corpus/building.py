"""Makes a corpus from files, texts, lists of words or counts."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, compress, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus.corpus import Corpus
from ladle.corpus.intake import EXCERPT_LENGTH, Intake, Join, commonest, excerpt, take_in
from ladle.corpus.matrix import checked_counts, tokens_of
from ladle.corpus.readers.common import Document, Findings, ReadOptions, well_formed
from ladle.corpus.readers.counts import Counts
from ladle.corpus.readers.inputs import Paths, list_entries, read_entries
from ladle.corpus.text import options as text
from ladle.corpus.text.cutting import Batch, Cutter, Numbering
from ladle.corpus.text.language import UNKNOWN
from ladle.corpus.text.options import TextOptions
from ladle.corpus.text.steps import Shaper, learn_steps
from ladle.corpus.text.vocabulary import select_words
from ladle.errors import LadleError, whole_number

_NEED_TEXT = ("language", "min_length", "phrases", "lemmatize", "tokenizer")


def read_options(
    text: Any, id: Any, sheet: Any, format: Any, encoding: Any, vocabulary: Any
) -> ReadOptions:
    columns = [] if text is None else list(text) if isinstance(text, list | tuple) else [text]
    id_column = None if id is None else str(id)
    return ReadOptions(list(map(str, columns)), id_column, sheet, format, encoding, vocabulary)


def check_split(split: int | None) -> int | None:
    return None if split is None else whole_number(split, "split", 1)


def open_input(
    paths: Paths, options: ReadOptions, findings: Findings
) -> Iterator[Document | Counts]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from read_entries(
            list_entries(paths, options, findings, Path(scratch)), options, findings
        )


def counts_or_documents(items: Iterator[Document | Counts]) -> Counts | Iterator[Document]:
    mixed = LadleError(
        "A count file must be read alone: other files may number their words otherwise."
    )
    first = list(islice(items, 1))
    if first and isinstance(first[0], Counts):
        if next(items, None) is not None:
            raise mixed
        return first[0]

    def documents() -> Iterator[Document]:
        for item in chain(first, items):
            if isinstance(item, Counts):
                raise mixed
            yield item

    return documents()


def read(paths: Paths, options: ReadOptions, split: int | None, given: Mapping[str, Any]) -> Corpus:
    checked, findings = text.text_options(given), Findings()
    return from_items(open_input(paths, options, findings), checked, check_split(split), findings)


def from_items(
    items: Iterator[Document | Counts], options: TextOptions, split: int | None, findings: Findings
) -> Corpus:
    content = counts_or_documents(items)
    if not isinstance(content, Counts):
        intake = take_in(content, Cutter(options.terms, options.tokenizer), split)
        return from_reading(intake, options, findings, split)
    for name in _NEED_TEXT:
        if getattr(options, name) != getattr(TextOptions, name):
            raise LadleError(f"A count file has no text, so {name} can't apply to it.")
    if split:
        raise LadleError("A count file has no text, so split can't apply to it.")
    corpus = _filtered(from_matrix(content.matrix, content.vocabulary), options)
    corpus._facts |= _reading_facts(findings, len(corpus))
    return corpus


def from_reading(
    intake: Intake,
    options: TextOptions,
    findings: Findings,
    split: int | None,
    join: Join | None = None,
) -> Corpus:
    if not intake.ids:
        skipped = "; ".join(f"{s['file']}: {s['reason']}" for s in findings.skipped[:3])
        raise LadleError("The input has no documents." + (f" Skipped {skipped}" if skipped else ""))
    corpus = _from_intake(intake, options, intake.final_ids(), intake.metadata(), join)
    n_rows = sum(passage <= 1 for passage in intake.passages)
    if n_repeated := int(corpus.ids.duplicated().sum()):
        findings.notes.append(
            f"{n_repeated:,} documents have the id of an earlier one; all are kept"
        )
    findings.notes += corpus._facts["notes"]
    corpus._facts |= _reading_facts(findings, n_rows) | {"split": split}
    return corpus


def _reading_facts(findings: Findings, n_rows: int) -> dict[str, Any]:
    def listed(values: list[str]) -> str | None:
        return ", ".join(dict.fromkeys(values)) or None

    return {
        "format": listed(findings.formats),
        "encoding": listed(findings.encodings),
        "text_column": listed(findings.text_columns),
        "text_columns": list(dict.fromkeys(findings.text_columns)),
        "rows": n_rows + findings.blank_rows,
        "blank_rows": findings.blank_rows,
        "skipped": findings.skipped,
        "notes": findings.notes,
    }


def is_missing(value: Any) -> bool:
    return (
        value is None
        or value is pd.NA
        or value is pd.NaT
        or (isinstance(value, float) and np.isnan(value))
    )


def _require_many(documents: Any, what: str) -> None:
    if isinstance(documents, str | bytes):
        raise LadleError(
            f"Expected a list of {what}, but got a single string. Put it in a list, as [text]; "
            "or, if it names a file, use Corpus.read."
        )
    if isinstance(documents, pd.DataFrame | Mapping) or not isinstance(documents, Iterable):
        kind = type(documents).__name__
        raise LadleError(f"Expected a list of {what}, or one column of them, but got a {kind}.")


def documents_of(texts: Iterable[Any]) -> Iterator[Document]:
    _require_many(texts, "texts")
    for number, given in enumerate(texts):
        if not isinstance(given, str) and not is_missing(given):
            raise LadleError(f"Text {number} is of type {type(given).__name__}, not a string.")
        yield Document(well_formed(given) if isinstance(given, str) else "")


def from_texts(texts: Iterable[Any], ids: Any, metadata: Any, given: Mapping[str, Any]) -> Corpus:
    options = text.text_options(given)
    intake = take_in(documents_of(texts), Cutter(options.terms, options.tokenizer))
    if not intake.ids:
        raise LadleError("There are no documents.")
    return _from_intake(intake, options, ids, metadata)


def _from_intake(
    intake: Intake, options: TextOptions, ids: Any, metadata: Any, join: Join | None = None
) -> Corpus:
    counts = intake.cut.counts()
    if not counts:
        raise LadleError("The documents hold no words, only blanks, numbers, links or punctuation.")
    steps = learn_steps(intake.cut, counts, options)
    shaper = Shaper(steps, intake.cut)
    if not any(shaper.forms):
        raise LadleError(
            f"No word is left after stop_words and min_length={steps.min_length}. "
            "Turn stop_words off, or lower min_length."
        )
    selection = select_words(shaper.words, shaper, options)
    steps = replace(steps, too_common=frozenset(compress(shaper.words, selection.too_common)))
    kept = sorted(np.flatnonzero(selection.keep).tolist(), key=shaper.words.__getitem__)
    renumber = np.full(len(shaper.words), -1, np.int32)
    renumber[kept] = np.arange(len(kept))
    words, offsets = renumbered(shaper, renumber, join)

    stopped = {
        w: counts[w]
        for w, form in zip(intake.cut.words, shaper.forms, strict=True)
        if w and not form
    }
    lost = np.where(selection.keep, 0, selection.counts)
    removed = [*stopped, *shaper.words], np.concatenate([list(stopped.values()), lost])
    duplicates, placeholders = intake.repeats()
    facts: dict[str, Any] = {
        "duplicates": duplicates,
        "placeholders": placeholders,
        "removed_words": commonest(*removed),
        "removed_tokens": {"stop_words": sum(stopped.values()), "frequency": int(lost.sum())},
        "min_df": selection.min_df,
        "max_df": selection.max_df,
        "notes": [],
    }
    if steps.language == UNKNOWN and options.stop_words is None:
        facts["notes"].append("the language is not one that Ladle recognises; give --language")
    vocabulary = [shaper.words[word] for word in kept]
    first = int(np.argmax(np.diff(offsets) > 0))
    sample = words[offsets[first] : offsets[first + 1]][:40]
    facts["sample"] = {
        "before": intake.excerpts[first],
        "after": [vocabulary[word] for word in sample],
    }
    return Corpus(
        words,
        offsets,
        vocabulary,
        ids,
        metadata,
        excerpts=intake.excerpts,
        steps=steps,
        cut=intake.cut,
        facts=facts,
    )


def renumbered(
    batches: Iterable[Batch], renumber: NDArray[Any], join: Join | None = None
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Words and offsets under new ids. Words whose new id is -1 are left out."""
    lengths = [np.zeros(1, np.int64)]

    def parts() -> Iterator[NDArray[np.int32]]:
        for batch in batches:
            ids = renumber[batch.ids].astype(np.int32, copy=False)
            kept = Batch(ids, batch.lengths).kept(ids >= 0)
            lengths.append(kept.lengths)
            yield kept.ids

    words = join(parts()) if join else np.concatenate(list(parts()))
    return words, np.cumsum(np.concatenate(lengths))


def from_tokens(documents: Iterable[Any], ids: Any = None, metadata: Any = None) -> Corpus:
    _require_many(documents, "lists of words")
    numbering, lengths = Numbering(), [0]
    excerpts: list[str] = []

    def tokens() -> Iterator[str]:
        for document in documents:
            is_list = isinstance(document, Iterable) and not isinstance(document, str)
            listed: list[Any] = (
                list(document) if is_list else [] if is_missing(document) else [None]
            )
            if not all(isinstance(word, str) for word in listed):
                raise LadleError(
                    f"Document {len(excerpts)} is not a list of strings. "
                    "Use from_texts for whole texts, and from_matrix for counts."
                )
            lengths.append(len(listed))
            excerpts.append(well_formed(excerpt(" ".join(listed[:EXCERPT_LENGTH]))))
            yield from listed

    words = numbering.of(tokens())
    if not excerpts:
        raise LadleError("There are no documents.")
    vocabulary = map(str, numbering)
    return Corpus(words, np.cumsum(lengths), vocabulary, ids, metadata, excerpts=excerpts)


def from_matrix(
    matrix: Any, vocabulary: Any = None, ids: Any = None, metadata: Any = None
) -> Corpus:
    counts = checked_counts(matrix)
    if isinstance(matrix, pd.DataFrame):
        ids = matrix.index if ids is None else ids
        vocabulary = matrix.columns if vocabulary is None else vocabulary
    if not counts.shape[0]:
        raise LadleError(f"There are no documents: the matrix has the shape {counts.shape}.")
    if not counts.shape[1]:
        raise LadleError(
            "There are no words: "
            f"0 feature(s) (shape={counts.shape}) while a minimum of 1 is required."
        )
    words = counts.shape[1] if vocabulary is None else _column_names(vocabulary, counts.shape[1])
    return Corpus(*tokens_of(counts), words, ids, metadata)


def _column_names(vocabulary: Any, n_columns: int) -> Sequence[str]:
    if isinstance(vocabulary, Mapping):  # word to column, as CountVectorizer's, or the reverse
        by_column = vocabulary if 0 in vocabulary else {c: word for word, c in vocabulary.items()}
        if set(by_column) != set(range(len(by_column))):
            raise LadleError(
                "A vocabulary given as a dict must number its words from 0, with no gaps."
            )
        vocabulary = [by_column[column] for column in range(len(by_column))]
    _require_many(vocabulary, "words")
    words = [str(word) for word in vocabulary]
    if len(words) != n_columns:
        raise LadleError(
            f"The vocabulary has {len(words):,} words, but the counts have {n_columns:,} columns."
        )
    return words


def _filtered(corpus: Corpus, options: TextOptions) -> Corpus:
    """A count file's columns stay as they are, except for the cuts that the user asks for."""
    stop_words = (options.stop_words or frozenset()) | options.extra_stop_words
    cuts = options.min_df, options.max_df, options.max_features
    if not stop_words and cuts == (None, None, None):
        return corpus
    allowed = ~corpus.vocabulary.isin(stop_words)
    asked = TextOptions(
        min_df=options.min_df or 1, max_df=options.max_df or 1.0, max_features=options.max_features
    )
    batches = (batch.kept(allowed[batch.ids]) for batch in corpus._batches())
    keep = select_words(corpus.vocabulary.tolist(), batches, asked).keep
    renumber = np.where(keep, np.cumsum(keep) - 1, -1)
    return Corpus(*renumbered(corpus._batches(), renumber), corpus.vocabulary[keep])
