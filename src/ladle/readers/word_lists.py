"""Takes in documents that are lists of words already."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.errors import LadleError
from ladle.locales import say
from ladle.readers.containers import as_many, is_missing
from ladle.readers.ingested import Ingested
from ladle.readers.stored_texts import Block, Texts, excerpt
from ladle.text.cells import well_formed
from ladle.text.cutting import Numbering

_BLOCK_TOKENS = 300_000  # that are numbered and compressed at once


def ingest_word_lists(documents: Iterable[Any], ids: Any = None, metadata: Any = None) -> Ingested:
    documents = as_many(documents, say("lists of words"))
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
                    "Document {number} is not a list of strings. Use from_texts for whole texts, "
                    "and from_matrix for counts.",
                    number=len(excerpts),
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
