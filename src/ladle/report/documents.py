"""The documents that the page holds: all of them whole, if that keeps it small enough."""

from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.evaluate.topics import top_rows
from ladle.locales import Message, say, together
from ladle.model import Model
from ladle.readers.stored_texts import EXCERPT_LENGTH, readable
from ladle.report import privacy, prose
from ladle.report.privacy import Disclosure
from ladle.storage.tables import UNCLEAR_FROM
from ladle.text.cells import cell_text, well_formed

_N_TOP = 10  # documents of each topic that a page always holds
_MOST_TOP = 5000  # such documents in all, where there are many topics
_LONGEST_TOP = 10_000  # characters, where a page holds only top documents
_LEAST_SHARE = 0.01  # of a topic that a mix names
_LONGEST_CELL = 200  # characters of a cell of metadata
_LONGEST_ROW = 800  # characters of a document's metadata, which leaves room for its text
_WHOLE = 2**62

Rows = NDArray[np.int64]


def packed(value: Any) -> bytes:
    """Write JSON with no "<" in it, so that no text can end the element that holds it."""
    return msgspec.json.encode(value).replace(b"<", b"\\u003c")


def contents(model: Model, shown: Disclosure, n_bytes: int) -> tuple[dict[str, Any], bytes]:
    """Return what the page says of the documents, and their rows in about `n_bytes`."""
    corpus = model.require_documents().corpus
    tops = top_rows(model, max(1, min(_N_TOP, _MOST_TOP // model.n_topics)))
    leading = np.unique(tops)
    sample = _spaced(len(corpus), 1000)
    sizes = _Sizes(list(_rows(model, sample, shown, np.full(len(sample), _WHOLE))))
    top_sizes = _Sizes(list(_rows(model, leading, shown, np.full(len(leading), _WHOLE))))
    room = 0.97 * n_bytes  # sizes come from a sample, and a miss costs a second pass
    while True:
        # Top documents get up to half the room. Others are shortened before any are left out.
        is_ample = sizes.mean(_WHOLE) * len(corpus) <= room
        top_length = _WHOLE if is_ample else top_sizes.longest(room / 2 / len(leading))
        left = max(0, room - top_sizes.mean(top_length) * len(leading))
        n_others = max(1, len(corpus) - len(leading))
        length = _WHOLE if is_ample else sizes.longest(left / n_others)
        n_fitting = int(left / sizes.mean(length))
        is_all = is_ample or n_fitting >= len(corpus) - len(leading) - 1
        rows = np.union1d(leading, _spaced(len(corpus), len(corpus) if is_all else n_fitting))
        lengths = np.where(np.isin(rows, leading), max(length, top_length), length)
        listed = list(_rows(model, rows, shown, lengths))
        data = packed(listed)
        if len(data) <= n_bytes or room < n_bytes / 20:
            break
        room *= 0.97 * n_bytes / len(data)
    n_cut = sum(bool(row[-1]) for row in listed)
    part = _part(corpus, len(rows), n_cut, length, max(length, top_length))
    return _described(model, shown, tops, rows, listed) | {
        "part": part,
        "withheld": shown.note(corpus),
    }, data


def only_top(model: Model, n: int, topics: slice = slice(None)) -> tuple[dict[str, Any], list[Any]]:
    """Return `contents` for these topics' top documents alone, for the app."""
    tops = top_rows(model, n, topics)
    shown = privacy.for_own_screen(model.require_documents().corpus)
    rows = np.unique(tops)
    listed = list(_rows(model, rows, shown, np.full(len(rows), _LONGEST_TOP)))
    return _described(model, shown, tops, rows, listed, topics), listed


def _described(
    model: Model,
    shown: Disclosure,
    tops: Rows,
    rows: Rows,
    listed: list[list[Any]],
    topics: slice = slice(None),
) -> dict[str, Any]:
    corpus = model.require_documents().corpus
    columns, shares = shown.columns, model.shares_in(tops, np.arange(model.n_topics)[topics, None])
    return {
        "total": len(corpus),
        "quoted": any(row[1] for row in listed),
        "columns": columns,
        "hasTitle": bool(columns) and columns[0].lower() in privacy.TITLES,
        "unclearFrom": UNCLEAR_FROM,
        "top": [
            list(zip(np.searchsorted(rows, top).tolist(), values.tolist(), strict=True))
            for top, values in zip(tops, shares, strict=True)
        ],
    }


def _spaced(n_rows: int, most: int) -> Rows:
    return np.linspace(0, n_rows - 1, min(n_rows, most)).round().astype(np.int64)


class _Sizes:
    """The mean bytes of some rows, by the length that their texts are cut to."""

    def __init__(self, rows: list[list[Any]]) -> None:
        self._characters = np.array([max(1, len(row[1])) for row in rows])
        self._bytes = np.array([len(packed(row[1])) for row in rows])
        self._rest = (len(packed(rows)) - self._bytes.sum()) / len(rows) + 4

    def mean(self, length: int) -> float:
        return float(self._rest + np.mean(self._bytes * np.minimum(1, length / self._characters)))

    def longest(self, n_bytes: float) -> int:
        """Return a round length that fits, and never less than an excerpt's."""
        if self.mean(_WHOLE) <= n_bytes:
            return _WHOLE
        lengths = (step * 10**power for power in range(2, 8) for step in range(10, 100))
        fitting = (n // 10 for n in lengths if self.mean(n // 10) <= n_bytes)
        return max([EXCERPT_LENGTH, *fitting])


def _rows(model: Model, rows: Rows, shown: Disclosure, lengths: Rows) -> Iterator[list[Any]]:
    """Yield id, text, tokens, mix, metadata, and a cut text's whole length (-1 if unknown).

    A mix is topics and their shares in whole millionths, by turns, largest first.
    """
    documents = model.require_documents()
    corpus = documents.corpus
    tokens, texts = np.diff(corpus.offsets), corpus.texts.at(rows)
    step = max(1, 2**19 // model.n_topics)
    for first in range(0, len(rows), step):
        part = rows[first : first + step]
        mixes, has_mix = model.mixes(part), ~model.is_blank(corpus, part)
        # A close second is named however small, since it makes the document unclear.
        least = np.minimum(_LEAST_SHARE, UNCLEAR_FROM * mixes.max(axis=1, keepdims=True))
        places, topics = np.divmod(np.flatnonzero(mixes >= least), model.n_topics)
        order = np.lexsort((-mixes[places, topics], places))
        pairs = np.column_stack([topics, np.floor(1e6 * mixes[places, topics])])[order]
        flat, starts = (
            pairs.astype(np.int64).ravel().tolist(),
            2 * np.searchsorted(places, range(len(part) + 1)),
        )
        cells = [_cells(corpus.metadata[name].iloc[part]) for name in shown.columns]
        for n, (row, id, text) in enumerate(
            zip(part.tolist(), shown.ids_at(corpus, part), texts, strict=False)
        ):
            whole, length = 0, int(lengths[first + n])
            if text is None:
                text = corpus.excerpts[row] if corpus.excerpts else ""
                whole = -(len(text) == EXCERPT_LENGTH)
            elif len(text) > length:
                whole, text = len(text), text[:length]
            mix = flat[starts[n] : min(starts[n + 1], starts[n] + 200)] if has_mix[n] else []
            metadata = _shortened([column[n] for column in cells])
            yield [
                _clipped(id, 300),
                well_formed(readable(text)),
                int(tokens[row]),
                mix,
                metadata,
                whole,
            ]


def _cells(column: "pd.Series[Any]") -> list[str]:
    values = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if is_missing else readable(cell_text(value)) for value, is_missing in values]


def _shortened(cells: list[str]) -> list[str]:
    length = _LONGEST_CELL
    if len(whole := "".join(cells)) <= length and whole.isascii():
        return cells
    while sum(min(length, len(cell)) for cell in cells) > _LONGEST_ROW:
        length = length * 3 // 4
    return [_clipped(cell, length if place else _LONGEST_CELL) for place, cell in enumerate(cells)]


def _clipped(text: str, length: int) -> str:
    return well_formed(text if len(text) <= length else text[: length - 1] + "…")


def _part(corpus: Corpus, n_held: int, n_cut: int, length: int, top_length: int) -> Message:
    said = []
    if n_held < len(corpus):
        said.append(
            say(
                "This page holds only {n_held:,} of the {n_corpus:,} documents: each topic's top "
                "ones and an even sample of the rest.",
                n_held=n_held,
                n_corpus=len(corpus),
            )
        )
    if n_cut and length < _WHOLE:
        tops = say("the first {top_length:,} of a top document", top_length=top_length)
        tops = tops if top_length < _WHOLE else say("all of a top document")
        said.append(
            say(
                "Of each text it holds only the first {key:,} characters, and {tops}.",
                key=length,
                tops=tops,
            )
        )
    if said:
        said.append(say("The search sees no more than that. For the rest, export a workbook."))
    return together([*said, prose.texts_kept(corpus)])
