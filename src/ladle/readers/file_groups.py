"""Reads many files in groups, each in a worker process or on a cluster, into one intake."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise

import numpy as np

from ladle.core.tokens import Join
from ladle.errors import LadleError
from ladle.options.reading import ReadOptions
from ladle.options.text import Term, TextOptions
from ladle.readers.common import Document, Findings
from ladle.readers.formats.counts import Counts
from ladle.readers.inputs import Entry, read_entries
from ladle.readers.intake import Intake, joined, take_in
from ladle.readers.worker_pool import WorkerPool
from ladle.text import chinese
from ladle.text.cutting import Cutter, NewWords, Rules
from ladle.text.morphemes import ANALYSERS, languages_to_analyse

N_FIRST = 100
OPENING_BYTES = 4000  # of text, that take as long as opening a file does
_LEAST_GROUP_BYTES = 1 << 21  # a smaller task costs more to send than to read
_MOST_GROUP_BYTES = 1 << 25  # bounds a worker's memory

MakeCutter = Callable[[Rules], Cutter]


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


def rules_for(texts: Sequence[str], options: TextOptions) -> Rules:
    """Choose the rules from the first texts, so that every process cuts alike."""
    is_japanese = options.language == "ja" if options.language else chinese.is_japanese(texts)
    analysed = languages_to_analyse(texts)
    if options.language in ANALYSERS:
        analysed = tuple(sorted({*analysed, options.language}))
    return Rules(
        analysed=() if options.tokenizer else analysed,
        no_answer=options.no_answer,
        is_segmented=chinese.is_segmented(texts),
        is_japanese=is_japanese,
        dictionary=dictionary_of(options),
        is_turkish=options.language in ("tr", "az"),
    )


def dictionary_of(options: TextOptions) -> tuple[Term, ...]:
    return tuple(entry for entry in options.entries if chinese.is_chinese_word(entry[0]))


def read_in_groups(
    entries: Sequence[Entry],
    sizes: Sequence[int],
    options: ReadOptions,
    text: TextOptions,
    findings: Findings,
    pool: WorkerPool,
    make_cutter: MakeCutter,
    join: Join,
) -> Intake:
    content = counts_or_documents(read_entries(entries, options, Findings()))
    opening = () if isinstance(content, Counts) else islice(content, N_FIRST)
    rules = rules_for([document.text for document in opening], text)
    weights = np.array(sizes) + OPENING_BYTES
    # Small groups, so that the workers end together. Each worker gets at least one.
    each = weights.sum() // pool.number
    size = max(1, min(each, _MOST_GROUP_BYTES, max(_LEAST_GROUP_BYTES, each // 16)))
    cuts = np.flatnonzero(np.diff((np.cumsum(weights) - weights) // size)) + 1
    tasks = (
        partial(
            read_group,
            [replace(entry, path=entry.path.absolute()) for entry in entries[first:end]],
            sizes[first:end],
            options,
            partial(make_cutter, rules),
        )
        for first, end in pairwise([0, *cuts.tolist(), len(entries)])
    )

    def intakes() -> Iterator[tuple[Intake, NewWords]]:
        for intake, words, found in pool.results(tasks):
            findings.extend(found)
            yield intake, words

    return joined(intakes(), join)


def read_group(
    entries: Sequence[Entry],
    sizes: Sequence[int],
    options: ReadOptions,
    make_cutter: Callable[[], Cutter],
) -> tuple[Intake, NewWords, Findings]:
    for entry, size in zip(entries, sizes, strict=True):
        if not entry.path.is_file() or entry.path.stat().st_size != size:
            raise LadleError(
                "A worker can't see {path}, or sees another file there. Input must not change "
                "while it is read, and a cluster's workers must have it at the same path.",
                path=entry.path,
            )
    findings = Findings()
    content = counts_or_documents(read_entries(entries, options, findings))
    if isinstance(content, Counts):
        raise LadleError("{name} is a count file, which must be read alone.", name=entries[0].name)
    intake = take_in(content, cutter := make_cutter(), options.split)
    intake.cut.words.clear()  # the caller knows most of them
    return intake, cutter.new_words(), findings
