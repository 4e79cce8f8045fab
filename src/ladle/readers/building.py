"""Makes the parts of a corpus from files, texts, lists of words or counts."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, compress, islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tokens import Join, Tokens, renumbered
from ladle.errors import LadleError, LadleWarning, whole_number
from ladle.locales import say
from ladle.readers import boilerplate, worker_pool
from ladle.readers.common import Document, Findings, ReadOptions
from ladle.readers.containers import as_many, documents_of, from_arrow, is_missing
from ladle.readers.duplicates import without_copies
from ladle.readers.facts import NO_FACTS, Facts, Options
from ladle.readers.file_groups import (
    N_FIRST,
    OPENING_BYTES,
    counts_or_documents,
    read_in_groups,
    rules_for,
)
from ladle.readers.formats import grid
from ladle.readers.formats.counts import Counts
from ladle.readers.formats.surveys import rows_of
from ladle.readers.inputs import Paths, list_entries, listed_paths, read_entries
from ladle.readers.intake import Intake, commonest, take_in
from ladle.readers.matrix import checked_counts, tokens_of
from ladle.readers.stored_texts import Block, Texts, excerpt
from ladle.readers.text_batches import cached_cutter
from ladle.readers.text_options import text_options
from ladle.readers.worker_pool import WorkerPool, local_pool
from ladle.runtime.platforms import scratch_folder
from ladle.runtime.progress import activity
from ladle.runtime.threads import count_threads
from ladle.text import unmatched
from ladle.text.cells import well_formed
from ladle.text.cutting import Cutter, Numbering, mended
from ladle.text.language import UNKNOWN, function_words
from ladle.text.options import TextOptions
from ladle.text.steps import CleanedTexts, Cut, TextSteps, learn_steps
from ladle.text.vocabulary import select_words

_NEED_TEXT = (
    "language",
    "min_length",
    "phrases",
    "lemmatize",
    "tokenizer",
    "synonyms",
    "negations",
    "drop_duplicates",
    "drop_repeated",
    "pos",
)
_MOST_FED = 6  # workers that one process can keep busy with the rows of a table
_PACKED = (".gz", ".xlsx", ".parquet")  # these hold about three times their size in text
_BLOCK_TOKENS = 300_000
_MANY_COPIES = 0.1  # of the documents


class Ingested(NamedTuple):
    """What a corpus is made from. A number for `vocabulary` is that many unnamed words."""

    words: NDArray[np.int32]
    offsets: NDArray[np.int64]
    vocabulary: Sequence[str] | int
    ids: Any = None
    metadata: Any = None
    excerpts: Sequence[str] | None = None
    texts: Texts | None = None
    steps: TextSteps | None = None
    cut: Cut | None = None
    facts: Facts = NO_FACTS


def read_options(
    text: Any, id: Any, sheet: Any, format: Any, encoding: Any, vocabulary: Any
) -> ReadOptions:
    if text is None:
        text = []
    columns = text if isinstance(text, list | tuple) else [text]
    id_column = None if id is None else str(id)
    return ReadOptions(list(map(str, columns)), id_column, sheet, format, encoding, vocabulary)


def check_split(split: int | None) -> int | None:
    return None if split is None else whole_number(split, "split", 1)


def open_input(
    paths: Paths, options: ReadOptions, findings: Findings
) -> Iterator[Document | Counts]:
    with scratch_folder() as scratch:
        yield from read_entries(
            list_entries(paths, options, findings, Path(scratch)), options, findings
        )


def read(
    paths: Paths,
    options: ReadOptions,
    split: int | None,
    given: Mapping[str, Any],
    n_jobs: int | None = 1,
) -> Ingested:
    checked, findings = text_options(given), Findings()
    paths, split = listed_paths(paths), check_split(split)
    content = content_of(paths, options, split, checked, findings, n_jobs)
    return with_source(from_content(content, checked, split, findings), source_of(paths, options))


def content_of(
    paths: Sequence[str],
    options: ReadOptions,
    split: int | None,
    checked: TextOptions,
    findings: Findings,
    n_jobs: int | None,
) -> Counts | Intake:
    """The first half of reading: the texts are cut, and no word is removed yet."""
    most = count_threads(n_jobs) if checked.tokenizer is None else 1
    with activity("Reading", "documents"), scratch_folder() as scratch:
        entries = list_entries(paths, options, findings, Path(scratch))
        sizes = [entry.path.stat().st_size for entry in entries]
        work = sum(
            OPENING_BYTES + size * (3 if entry.name.lower().endswith(_PACKED) else 1)
            for entry, size in zip(entries, sizes, strict=True)
        )
        # Workers read whole files if there are many. Otherwise they only cut the texts.
        are_many = 0 < 4 * max(sizes, default=0) <= sum(sizes)
        with local_pool(work, most if are_many else min(most, _MOST_FED)) as pool:
            if pool and are_many:
                cutter = partial(cached_cutter, checked.terms)
                return read_in_groups(
                    entries, sizes, options, checked, split, findings, pool, cutter, _in_memory
                )
            return _content(read_entries(entries, options, findings), checked, split, pool)


def read_frame(
    frame: pd.DataFrame, options: ReadOptions, split: int | None, given: Mapping[str, Any]
) -> Ingested:
    """As a file of the same table would be read. An index with a name is one of its columns."""
    checked, findings = text_options(given), Findings(["data frame"])
    frame = frame.reset_index() if any(frame.index.names) else frame
    documents = grid.documents(rows_of(frame), "The data frame", options, findings, is_named=True)
    made = from_items(documents, checked, check_split(split), findings)
    return with_source(made, source_of([], options) | {"kind": "memory"})


def _in_memory(parts: Iterable[NDArray[np.int32]]) -> NDArray[np.int32]:
    return np.concatenate(list(parts))


def source_of(paths: Sequence[str], options: ReadOptions) -> dict[str, Any]:
    """Where documents came from, for the record of a fit."""
    given = {name: getattr(options, name) for name in ("id", "sheet", "format", "encoding")}
    vocabulary = options.vocabulary
    is_file = isinstance(vocabulary, str | PathLike)
    return {
        "kind": "files" if is_file or vocabulary is None else "memory",
        "paths": list(map(well_formed, paths)),
        "text": list(options.text),
        "vocabulary": well_formed(str(vocabulary)) if is_file else None,
    } | {name: None if value is None else str(value) for name, value in given.items()}


def with_source(made: Ingested, source: Mapping[str, Any]) -> Ingested:
    return made._replace(facts=made.facts.changed(source=source))


def from_items(
    items: Iterator[Document | Counts], options: TextOptions, split: int | None, findings: Findings
) -> Ingested:
    return from_content(_content(items, options, split), options, split, findings)


@activity("Reading", "documents")
def _content(
    items: Iterator[Document | Counts],
    options: TextOptions,
    split: int | None,
    pool: WorkerPool | None = None,
) -> Counts | Intake:
    content = counts_or_documents(items)
    return content if isinstance(content, Counts) else _taken_in(content, options, split, pool)


@activity("Choosing the words")
def from_content(
    content: Counts | Intake, options: TextOptions, split: int | None, findings: Findings
) -> Ingested:
    if isinstance(content, Intake):
        return from_reading(content, options, findings, split)
    for name in _NEED_TEXT:
        if getattr(options, name) != getattr(TextOptions, name):
            raise LadleError(f"A count file has no text, so {name} can't apply to it.")
    if split:
        raise LadleError("A count file has no text, so split can't apply to it.")
    made = _filtered(from_matrix(content.matrix, content.vocabulary, content.ids), options)
    facts = _with_findings(made.facts, findings, len(made.offsets) - 1)
    return made._replace(facts=facts.changed(options=options.as_given()))


def _taken_in(
    documents: Iterator[Document], options: TextOptions, split: int | None, pool: WorkerPool | None
) -> Intake:
    first = list(islice(documents, N_FIRST))
    cutter = Cutter(options.terms, options.tokenizer, rules_for(first, options))
    return take_in(chain(first, documents), cutter, split, pool)


@activity("Choosing the words")
def from_reading(
    intake: Intake,
    options: TextOptions,
    findings: Findings,
    split: int | None,
    join: Join | None = None,
) -> Ingested:
    if not intake.ids:
        skipped = "; ".join(f"{s['file']}: {s['reason']}" for s in findings.skipped[:3])
        if skipped:
            raise LadleError(
                say("The input has no documents. Skipped {skipped}", skipped=skipped).en
            )
        raise LadleError(say("The input has no documents.").en)
    made = _from_intake(intake, options, intake.final_ids(), intake.metadata(), join)
    n_rows = sum(passage <= 1 for passage in intake.passages)
    if n_repeated := int(made.ids.duplicated().sum()):
        findings.notes.append(
            say(
                "{n_repeated:,} documents have the id of an earlier one; all are kept",
                n_repeated=n_repeated,
            ).en
        )
    if len(intake.ids) == 1 and findings.formats == ["document"] and not split:
        findings.notes.append(
            say(
                "the file is one text, so it is one document. To find its topics, cut it into "
                "passages with --split 200; if each line is a document, give --format lines"
            ).en
        )
    findings.notes += made.facts.notes or []
    return made._replace(facts=_with_findings(made.facts, findings, n_rows).changed(split=split))


def _with_findings(facts: Facts, findings: Findings, n_rows: int) -> Facts:
    def listed(values: list[str]) -> str | None:
        return ", ".join(dict.fromkeys(values)) or None

    return facts.changed(
        format=listed(findings.formats),
        encoding=listed(findings.encodings),
        text_column=listed(findings.text_columns),
        text_columns=list(dict.fromkeys(findings.text_columns)),
        rows=n_rows + findings.blank_rows,
        blank_rows=findings.blank_rows,
        skipped=findings.skipped,
        notes=findings.notes,
    )


def from_texts(
    texts: Iterable[Any], ids: Any, metadata: Any, given: Mapping[str, Any], n_jobs: int | None
) -> Ingested:
    options, most = text_options(given), min(count_threads(n_jobs), _MOST_FED)
    documents = documents_of(texts)
    with activity("Reading", "documents"):
        # An iterator can be read only once, so the first texts are kept while they are measured.
        first, size = [], 0
        for document in documents if options.tokenizer is None else ():
            first.append(document)
            if (size := size + len(document.text) + 50) >= most * worker_pool.BYTES_PER_WORKER:
                break
        with local_pool(size, most) as pool:
            intake = _taken_in(chain(first, documents), options, None, pool)
    if not intake.ids:
        raise LadleError("There are no documents.")
    return with_source(_from_intake(intake, options, ids, metadata), {"kind": "memory"})


@activity("Choosing the words")
def _from_intake(
    intake: Intake, options: TextOptions, ids: Any, metadata: Any, join: Join | None = None
) -> Ingested:
    n_given, copies = len(intake.excerpts), None
    if options.drop_duplicates:
        intake, ids, metadata, copies = without_copies(intake, ids, metadata)
    repeats = boilerplate.repeats_in(intake)
    if repeats and options.drop_repeated:
        intake = boilerplate.cut_again(intake, options, [repeat.key for repeat in repeats])
    counts = intake.cut.counts()
    if not counts:
        raise LadleError(
            say("The documents hold no words, only blanks, numbers, links or punctuation.").en
        )
    steps = learn_steps(intake.cut, counts, options, intake.rules, intake.excerpts)
    cleaned = CleanedTexts(steps, intake.cut)
    if not any(cleaned.forms):
        raise LadleError(
            say(
                "No word is left after stop_words and min_length={min_length}. Turn stop_words "
                "off, or lower min_length.",
                min_length=steps.min_length,
            ).en
        )
    unmatched.warn_of_entries(options, steps, counts, cleaned)
    selection = select_words(cleaned.words, cleaned, options)
    steps = replace(steps, too_common=frozenset(compress(cleaned.words, selection.too_common)))
    kept = sorted(np.flatnonzero(selection.keep).tolist(), key=cleaned.words.__getitem__)
    renumber = np.full(len(cleaned.words), -1, np.int32)
    renumber[kept] = np.arange(len(kept))
    words, offsets = renumbered(cleaned, renumber, join)

    counts = counts if cleaned.cut is intake.cut else cleaned.cut.counts()
    stopped = {
        w: counts[w]
        for w, form in zip(cleaned.cut.words, cleaned.forms, strict=True)
        if w and not form and counts[w]
    }
    lost = np.where(selection.keep, 0, selection.counts)
    removed = [*stopped, *cleaned.words], np.concatenate([list(stopped.values()), lost])
    duplicates, placeholders = intake.repeats()
    n_dropped = n_given - len(intake.excerpts)
    notes = boilerplate.notes_on(repeats, options.drop_repeated)
    if options.tokenizer is None and (n := sum(mended(e) != e for e in intake.excerpts)):
        notes.append(say("at least {n:,} texts were encoded twice, and are read as meant", n=n).en)
    if steps.language == UNKNOWN and options.stop_words is None:
        notes.append(say("the language is not one that Ladle recognises; give --language").en)
    elif options.stop_words is None and not function_words(steps.language):
        notes.append(
            say(
                "Ladle has no stop list for {language!r}; give --stop-words",
                language=steps.language,
            ).en
        )
    if intake.rules.is_segmented and options.tokenizer is None:
        notes.append(say("the Chinese has spaces between its words, and is not cut again").en)
    if options.drop_duplicates:
        notes.append(
            say("{n_dropped:,} copies of earlier texts are left out", n_dropped=n_dropped).en
        )
    elif duplicates >= max(5, _MANY_COPIES * n_given):
        warnings.warn(
            say(
                "{duplicates:,} of {n_given:,} documents are duplicates, which can make topics "
                "of their own. Leave them out with --drop-duplicates (drop_duplicates=True).",
                duplicates=duplicates,
                n_given=n_given,
            ).en,
            LadleWarning,
            stacklevel=1,
        )
    vocabulary = [cleaned.words[word] for word in kept]
    first = int(np.argmax(np.diff(offsets) > 0))
    sample = words[offsets[first] : offsets[first + 1]][:40]
    facts = Facts(
        duplicates=duplicates,
        placeholders=placeholders,
        removed_words=commonest(*removed),
        removed_tokens={"stop_words": sum(stopped.values()), "frequency": int(lost.sum())},
        min_df=selection.min_df,
        max_df=selection.max_df,
        notes=notes,
        options=cast(Options, options.as_given()),
        dropped_duplicates=n_dropped if options.drop_duplicates else None,
        copies=copies or None,
        sample={"before": intake.excerpts[first], "after": [vocabulary[word] for word in sample]},
    )
    return Ingested(
        words,
        offsets,
        vocabulary,
        ids,
        metadata,
        excerpts=intake.excerpts,
        texts=intake.texts,
        steps=steps,
        cut=intake.cut,
        facts=facts,
    )


def from_tokens(documents: Iterable[Any], ids: Any = None, metadata: Any = None) -> Ingested:
    documents = as_many(documents, "lists of words")
    numbering, lengths = Numbering(), [0]
    excerpts: list[str] = []
    words: list[NDArray[np.int32]] = []

    def blocks() -> Iterator[Block]:
        tokens: list[str] = []
        texts: list[str] = []
        for document in documents:
            if isinstance(document, Iterable) and not isinstance(document, str):
                listed: list[Any] = list(document)
            else:
                listed = [] if is_missing(document) else [None]
            if not all(isinstance(word, str) for word in listed):
                raise LadleError(
                    f"Document {len(excerpts)} is not a list of strings. "
                    "Use from_texts for whole texts, and from_matrix for counts."
                )
            lengths.append(len(listed))
            texts.append(" ".join(listed))
            excerpts.append(well_formed(excerpt(texts[-1])))
            tokens += listed
            if len(tokens) + len(texts) > _BLOCK_TOKENS:
                words.append(numbering.of(tokens))
                yield Block.of(texts)
                tokens, texts = [], []
        words.append(numbering.of(tokens))
        yield Block.of(texts)

    kept = Texts.joined(blocks())
    if not excerpts:
        raise LadleError("There are no documents.")
    vocabulary = list(map(str, numbering))
    return Ingested(
        np.concatenate(words), np.cumsum(lengths), vocabulary, ids, metadata, excerpts, kept
    )


def from_matrix(
    matrix: Any, vocabulary: Any = None, ids: Any = None, metadata: Any = None
) -> Ingested:
    counts = checked_counts(matrix := from_arrow(matrix))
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
    return with_source(Ingested(*tokens_of(counts), words, ids, metadata), {"kind": "memory"})


def _column_names(vocabulary: Any, n_columns: int) -> Sequence[str]:
    if isinstance(vocabulary, Mapping):  # word to column, as CountVectorizer's, or the reverse
        by_column = vocabulary if 0 in vocabulary else {c: word for word, c in vocabulary.items()}
        if set(by_column) != set(range(len(by_column))):
            raise LadleError(
                "A vocabulary given as a dict must number its words from 0, with no gaps."
            )
        vocabulary = [by_column[column] for column in range(len(by_column))]
    words = [str(word) for word in as_many(vocabulary, "words")]
    if len(words) != n_columns:
        raise LadleError(
            f"The vocabulary has {len(words):,} words, but the counts have {n_columns:,} columns."
        )
    return words


def _filtered(counts: Ingested, options: TextOptions) -> Ingested:
    """A count file's columns stay as they are, except for the cuts that the user asks for."""
    stop_words = (options.stop_words or frozenset()) | options.extra_stop_words
    cuts = options.min_df, options.max_df, options.max_features
    if not stop_words and cuts == (None, None, None):
        return counts
    named = counts.vocabulary
    words = list(map(str, range(named)) if isinstance(named, int) else named)
    unmatched.warn_of_stop_words(options.extra_stop_words, set(words))
    allowed = np.array([word not in stop_words for word in words])
    asked = TextOptions(
        min_df=options.min_df or 1, max_df=options.max_df or 1.0, max_features=options.max_features
    )
    tokens = Tokens(counts.words, counts.offsets, len(words))
    batches = (batch.kept(allowed[batch.ids]) for batch in tokens.batches())
    selection = select_words(words, batches, asked)
    keep, limits = selection.keep, Facts(min_df=selection.min_df, max_df=selection.max_df)
    renumber = np.where(keep, np.cumsum(keep) - 1, -1)
    kept = renumbered(tokens.batches(), renumber)
    return Ingested(
        *kept,
        list(compress(words, keep)),
        counts.ids,
        facts=limits if cuts[:2] != (None, None) else NO_FACTS,
    )
