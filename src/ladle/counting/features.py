"""What the predictor reads of a text: its letters, its vector and its topic mix.

The letters are those of the text as it was written. Stop words and pruning serve the topics, and
would cost the codes such words as "nothing", "too" and 贵.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import lengths_of
from ladle.core.tallies import Floats, Integers
from ladle.corpus import Corpus
from ladle.evaluate.cross_fitting import cross_fitted
from ladle.model import Model
from ladle.runtime.progress import activity, advance
from ladle.text.characters import HANGUL, UNSPACED
from ladle.text.cutting import Numbering

N_BUCKETS = 1 << 22  # that n-grams are hashed into
_GRAM_LENGTHS = 3, 4, 5
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, with well mixed bits
_SYLLABLES = f"{UNSPACED}{HANGUL}"  # one or two of these mean as much as a word
_TOKEN = re.compile(rf"[{_SYLLABLES}]|[^\W{_SYLLABLES}]+|[^\w\s]")
_PAIR = re.compile(f"(?=([{_SYLLABLES}]{{2}}))")
_TEXTS_AT_ONCE = 20_000
_CELLS_AT_ONCE = 4_000_000  # texts times topics and dimensions


class Letters(NamedTuple):
    """Texts x character n-grams, as two factors. Their product would be ten times as large."""

    tokens: Any  # texts x tokens, of 0 and 1
    grams: Any  # tokens x buckets

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Letters":
        numbering, columns, ends = Numbering(), list[int](), [0]
        for text in texts:
            folded = unicodedata.normalize("NFKC", text).casefold()
            tokens = dict.fromkeys(_TOKEN.findall(folded) + _PAIR.findall(folded))
            columns += map(numbering.__getitem__, tokens)
            ends.append(len(columns))
        entries = (
            np.ones(len(columns), np.float32),
            np.array(columns, np.int32),
            np.array(ends, np.int32),
        )
        return cls(
            scipy.sparse.csr_array(entries, (len(texts), len(numbering))), _grams([*numbering])
        )

    def among(self, buckets: Integers) -> Any:
        """Return `grams` with only these columns."""
        return self.grams[:, buckets]

    def sizes(self) -> Floats:
        """Return each text's number of n-grams, and at least 1."""
        return np.asarray(np.maximum(1, self.tokens @ self.grams.sum(axis=1)), float)


def _grams(tokens: Sequence[str]) -> Any:
    # With a space on either side, a syllable is one n-gram. A pair of them gets one space.
    padded = [f"{token} " if _PAIR.match(token) else f" {token} " for token in tokens]
    points = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), "<u4")
    owners = np.repeat(np.arange(len(tokens), dtype=np.int32), list(map(len, padded)))
    hashes, rows, buckets = np.zeros(len(points), np.uint64), [], []
    for length in range(1, max(_GRAM_LENGTHS) + 1):
        ends = slice(length - 1, None)
        hashes = (hashes[: len(points[ends])] + points[ends]) * _MULTIPLIER
        if length in _GRAM_LENGTHS:
            is_inside = owners[: len(hashes)] == owners[ends]
            rows.append(owners[ends][is_inside])
            buckets.append((hashes[is_inside] // np.uint64(2**64 // N_BUCKETS)).astype(np.int32))
    places = np.concatenate(rows), np.concatenate(buckets)
    return scipy.sparse.csr_array(
        (np.ones(len(places[0]), np.float32), places), (len(tokens), N_BUCKETS)
    )


class TextFeatures(NamedTuple):
    letters: Letters
    vectors: Floats  # of length 1, or with no columns
    roots: Floats  # the square roots of the topic mix

    @classmethod
    def of(
        cls, letters: Letters, vectors: NDArray[np.int8] | None, mixes: NDArray[Any]
    ) -> "TextFeatures":
        given = np.empty((len(mixes), 0)) if vectors is None else vectors.astype(float)
        return cls(letters, given / lengths_of(given), np.sqrt(mixes, dtype=float))


def texts_of(corpus: Corpus, rows: Sequence[int] | Integers) -> list[str]:
    """Return these documents' texts. One that came as counts or words has those as its text."""
    if corpus.excerpts is not None:
        return corpus.texts_at(rows)
    words, ends = corpus.vocabulary.to_numpy(), corpus.offsets
    return [" ".join(map(str, words[corpus.words[ends[row] : ends[row + 1]]])) for row in rows]


def counted_documents(model: Model) -> NDArray[np.bool_]:
    """Mark the model's own documents that are answers, the base of every count."""
    return model.require_documents().corpus.is_answered


def features_at(model: Model, rows: Integers, letters: Letters | None = None) -> TextFeatures:
    """Return the features of training documents. No document's own code is among them."""
    documents = model.require_documents()
    # A coded fit told each coded document its topic.
    is_guided = model.sources.codes and not model.run.is_searching
    mixes = cross_fitted(model).mixes[rows] if is_guided else model.mixes(rows)
    if model.sources.codes and not is_guided:
        mixes = np.ones_like(mixes)
    vectors = documents.features.vectors[rows] if documents.features else None
    return TextFeatures.of(letters or Letters.of(texts_of(documents.corpus, rows)), vectors, mixes)


def features_in_pieces(model: Model) -> Iterator[tuple[Integers, TextFeatures]]:
    for rows, letters in model.cached(_own_letters):
        yield rows, features_at(model, rows, letters)


def _own_letters(model: Model) -> list[tuple[Integers, Letters]]:
    corpus, found = model.require_documents().corpus, []
    with activity("Reading the texts for codes", "texts", len(corpus)):
        for rows, letters in letters_in_pieces(model, corpus):
            found.append((rows, letters))
            advance(len(rows), "texts")
    return found


def letters_in_pieces(model: Model, corpus: Corpus) -> Iterator[tuple[Integers, Letters]]:
    step = min(_TEXTS_AT_ONCE, _CELLS_AT_ONCE // (model.n_topics + len(model.sources.mean_vector)))
    for first in range(0, len(corpus), step):
        rows = np.arange(first, min(first + step, len(corpus)))
        yield rows, Letters.of(texts_of(corpus, rows))
