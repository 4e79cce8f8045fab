"""A document-term matrix as a table, with words as its headings, as R and pandas write one."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import scipy

from ladle.errors import LadleError
from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Findings
from ladle.readers.formats import grid
from ladle.readers.formats.counts import Counts
from ladle.readers.formats.header import Row, filled
from ladle.readers.formats.text_column import count_words

_COUNT = re.compile(r" *(\d{1,9}(?:\.0*)?(?:[eE]\+0?\d)?) *", re.ASCII)
_ROW_NAMES = ("", "doc_id", "id", "doc", "docs", "document", "documents")
_SAMPLE = 20


def counts_or_documents(
    rows: Iterable[Row], name: str, options: ReadOptions, findings: Findings
) -> Iterator[Document | Counts]:
    rows = iter(rows)
    head = list(islice(rows, _SAMPLE))
    # Titles are narrower than the table, whose header lacks at most its first cell.
    widths = list(map(filled, head))
    top = next((n for n, width in enumerate(widths) if width >= max(widths) - 1), 0)
    if (
        options.text
        or options.separate
        or not _is_counts(list(map(_trimmed, filter(filled, head[top:]))))
    ):
        yield from grid.documents(chain(head, rows), name, options, findings)
    else:
        yield _counts(map(_trimmed, chain([[]] * top, head[top:], rows)), name, findings)


def _trimmed(row: Row) -> Row:
    return row[: next((n for n in range(len(row), 0, -1) if row[n - 1].strip()), 0)]


def _is_counts(rows: list[Row]) -> bool:
    """Tell whether a table has whole numbers under words, many of them 0, and little else."""
    if len(rows) < 2 or len(rows[0]) < 4 or all(map(_COUNT.fullmatch, rows[0][1:])):
        return False
    cells, labels = [cell for row in rows[1:] for cell in row[1:]], [row[0] for row in rows[1:]]
    is_named = rows[0][0].strip().lower() in _ROW_NAMES and max(map(count_words, labels)) <= 6
    return (
        (is_named or all(map(_COUNT.fullmatch, labels)))
        and all(map(_COUNT.fullmatch, cells))
        and 5 * sum(not float(cell) for cell in cells) >= len(cells) > 0
    )


def _counts(rows: Iterator[Row], name: str, findings: Findings) -> Counts:
    numbered = ((number, row) for number, row in enumerate(rows, 1) if filled(row))
    header, ids, parts = next(numbered)[1], [], []
    has_ids = header[0].strip().lower() in _ROW_NAMES
    for number, row in numbered:
        cells = row[has_ids:]
        places = [place for place, cell in enumerate(cells) if cell != "0"]
        found = [_COUNT.fullmatch(cells[place]) for place in places]
        if len(row) != len(header) or not all(found):
            raise LadleError(
                "{name}, row {number}: a table of counts needs a whole number under every word.",
                name=name,
                number=number,
            )
        ids.append(row[0])
        parts.append(
            np.array([places, [int(float(count[1])) for count in found if count]], np.int64)
        )
    offsets = np.cumsum([0, *(part.shape[1] for part in parts)])
    columns, counts = np.hstack(parts)
    words = [word.strip() for word in header[has_ids:]]
    findings.notes.append(say("{name}: read as counts, with a word in each column", name=name))
    return Counts(
        scipy.sparse.csr_array((counts, columns, offsets), (len(ids), len(words))),
        words,
        ids if has_ids else None,
    )
