"""Embeds a corpus: equal texts once, and on from where an earlier run was stopped."""

import hashlib
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from time import monotonic
from typing import IO, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tallies import Integers
from ladle.corpus.corpus import Corpus
from ladle.corpus.vectors import as_table
from ladle.errors import LadleError
from ladle.locales import say
from ladle.runtime.memory import spooled
from ladle.runtime.progress import activity, advance, note
from ladle.text.cells import well_formed
from ladle.text.encoder import Encoder
from ladle.text.repeats import without_repeats

_TEXTS_AT_ONCE = 256
_TEXTS_READ_AT_ONCE = 20_000
_WORTH_TELLING = 90  # seconds
_PARTS = ".embedding-{}.part"


def embedded(
    corpus: Corpus, encoder: Encoder, unread_lines: Collection[str], folder: Path | None = None
) -> NDArray[np.float32]:
    """Embed the texts into a table on disk. A blank text, like no answer, gets zeros.

    Until all are done, the vectors are kept in `folder`, so that a run that is stopped loses none.
    """
    if corpus.excerpts is None:
        raise LadleError(
            "An encoder needs texts, and these are counts. Give {option[vectors]} instead."
        )
    unread = frozenset(unread_lines)

    def texts_at(rows: Integers) -> list[str]:
        pairs = zip(corpus.texts_at(rows), corpus.is_answered[rows], strict=True)
        texts = [text if is_answered else "" for text, is_answered in pairs]
        if unread:
            texts = [without_repeats(text, unread, gap="").strip("| \n") for text in texts]
        return list(map(well_formed, texts))

    keys = [
        hashlib.blake2b(text.encode(), digest_size=16).digest()
        for rows in _in_steps(np.arange(len(corpus)), _TEXTS_READ_AT_ONCE)
        for text in texts_at(rows)
    ]
    places = pd.factorize(np.array(keys, object))[0]
    firsts, kept = np.unique(places, return_index=True)[1], None
    if folder and encoder.name:
        kept = folder / _PARTS.format(
            hashlib.sha256(f"{encoder.name.weights}".encode() + b"".join(keys)).hexdigest()[:16]
        )
    with kept.open("a+b") if kept else tempfile.TemporaryFile() as file:
        width = _fill(
            file,
            (texts_at(rows) for rows in _in_steps(firsts, _TEXTS_AT_ONCE)),
            len(firsts),
            encoder,
        )
        file.flush()
        distinct = np.memmap(file, np.float32, "r", shape=(len(firsts), width))
        table = spooled(
            (distinct[some] for some in _in_steps(places, _TEXTS_READ_AT_ONCE)), np.float32
        )
        del distinct  # Windows can't remove a file that is mapped
    for path in folder.glob(_PARTS.format("*")) if folder and kept else ():
        path.unlink(missing_ok=True)
    return table.reshape(len(corpus), width)


def _in_steps(rows: Integers, step: int) -> Iterator[Integers]:
    return (rows[first : first + step] for first in range(0, len(rows), step))


def _fill(file: IO[bytes], batches: Iterator[list[str]], n_texts: int, encoder: Encoder) -> int:
    """Append the vectors that the file lacks, and return their length."""
    n_bytes, width, n_done, has_told = file.seek(0, 2), 0, 0, False
    if n_bytes:
        width = len(encoder.embed(["width"])[0])
    with activity("Embedding", "texts", n_texts):
        for texts in batches:
            if not width or 4 * width * (n_done + len(texts)) > n_bytes:
                began, vectors = monotonic(), _vectors(texts, encoder, width)
                width = vectors.shape[1]
                # A killed run may have left half a batch.
                file.seek(file.truncate(4 * width * n_done))
                file.write(vectors.tobytes())
                file.flush()
                left = (monotonic() - began) * (n_texts - n_done) / len(texts)
                if not has_told and left > _WORTH_TELLING:
                    note(say("Embedding takes about {minutes:,.0f} minutes.", minutes=left / 60))
                has_told = True
            n_done += len(texts)
            advance(len(texts), "texts")
    return width


def _vectors(texts: list[str], encoder: Encoder, width: int) -> NDArray[Any]:
    table = as_table(encoder.embed(texts))
    if table.shape != (len(texts), width or table.shape[1]):
        raise LadleError("The encoder must give one vector of the same length for each text.")
    return np.asarray(table * np.array([[bool(text.strip())] for text in texts]), np.float32)
