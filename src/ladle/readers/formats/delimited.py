"""CSV and TSV files."""

import csv
import re
import statistics
import warnings
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from ladle.errors import LadleError
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, File, Findings
from ladle.readers.decoding import TextFile
from ladle.readers.formats import papers
from ladle.readers.formats.counts import Counts
from ladle.readers.formats.header import Row, filled, is_name
from ladle.readers.formats.term_table import counts_or_documents
from ladle.readers.formats.text_column import count_words

LONGEST_CELL = 1 << 30
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\uffff"  # a non-character
_SAMPLE_LINES = 2000  # from which the separator is found
_SAMPLE_CHARACTERS = 30_000  # at most of those, since finding it is slow
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n?', re.IGNORECASE)
_PROSE = re.compile(r"[^\n,;\t|\"'\\]{8,}")

Dialect = dict[str, Any]


def read(file: File, options: ReadOptions, findings: Findings) -> Iterator[Document | Counts]:
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))
    text = file.text(options, findings)
    head = list(islice(text, _SAMPLE_LINES))
    declared = _DECLARED.fullmatch(head[0]) if head else None
    skip = 1 if declared else 0
    n_above = skip + max(0, (options.header or 0) - 1)  # titles say nothing of the dialect
    dialect = dialect_of(head[n_above:], declared[1] if declared else _SEPARATORS)
    if dialect["escapechar"] and _lines_up(
        islice(text, skip, None), dialect | {"escapechar": None}
    ):
        dialect["escapechar"] = None
    if dialect["delimiter"] and _has_row_names(head[skip:], dialect):
        rows = csv.reader(islice(text, skip, None), **dialect)
        return counts_or_documents(chain([["", *next(rows)]], rows), file.name, options, findings)
    width = _table_width(head[n_above:], dialect, options) if dialect["delimiter"] else 1
    table = _one_column(text, skip, dialect) if width == 1 else _table(text, skip, dialect, width)
    return counts_or_documents(table, file.name, options, findings)


def _lines_up(lines: Iterable[str], dialect: Dialect) -> bool:
    """Tell whether every quote closes, and no row is wider than most are."""
    exact: Dialect = dialect | {"delimiter": dialect["delimiter"] or _NO_SEPARATOR, "strict": True}
    try:
        rows = csv.reader(lines, **exact)
        widths = [len(row) for row in rows if filled(row)]
    except csv.Error:
        return False
    return max(widths, default=0) <= max([*widths[:1], statistics.mode(widths or [0])])


def _has_row_names(lines: list[str], dialect: Dialect) -> bool:
    """Tell whether rows begin with a quoted name that has no heading, as R's write.table does."""
    if len(lines) < 3 or not (lines[0].startswith('"') and lines[1].startswith('"')):
        return False
    header, *rows = islice(csv.reader(lines, **dialect), 50)
    return (
        len(header) > 1
        and all(len(row) == len(header) + 1 for row in rows)
        and any(row[-1] for row in rows)
        and len({row[0] for row in rows}) == len(rows)
    )


def dialect_of(lines: list[str], separators: str = _SEPARATORS) -> Dialect:
    import clevercsv

    # Long words say nothing of the dialect; without them, the sample holds many more rows.
    sample = _PROSE.sub("words", "".join(line[:100_000] for line in lines).replace("\0", " "))
    sample = sample[: sample.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1 or _SAMPLE_CHARACTERS]
    with warnings.catch_warnings(action="ignore"):
        found = clevercsv.Detector().detect(sample, delimiters=list(separators))
    separator = found.delimiter if found else max(separators, key=sample.count)
    # The detector can be misled by the lines inside a cell, so the first quoted cell must agree.
    first = re.search(f"(?:^|[{re.escape(separators)}] ?)(['\"])", sample, re.MULTILINE)
    is_single = found and found.quotechar == "'" and first and first[1] == "'"
    quote = "'" if is_single else '"'
    escape = "\\" if found and found.escapechar == "\\" else None
    return {
        "delimiter": separator,
        "quotechar": quote,
        "escapechar": escape,
        "skipinitialspace": True,
    }


def _table_width(lines: list[str], dialect: Dialect, options: ReadOptions) -> int:
    """Count the columns. It is 1 if the separators are only the punctuation of running text."""
    rows = list(filter(filled, islice(csv.reader(lines, **dialect), 500)))
    if not rows or max(map(len, rows)) == 1:
        return 1
    if options.header:
        return len(rows[0])
    if known := next(filter(papers.names_of_table, rows[:5]), None):
        return len(known)
    header = next((row for row in rows[:30] if any(is_name(c, options) for c in row)), None)
    if header is not None and all(count_words(cell) < 40 for cell in header):
        titles = rows[: rows.index(header)]
        if all(filled(row) < max(2, filled(header)) for row in titles):
            return max(len(header), len(rows[0]))
    width = statistics.mode(map(len, rows))
    has_lone_header = len(rows[0]) == 1
    rows = rows[next(n for n, row in enumerate(rows) if len(row) == width or len(row) > 1) :]
    is_regular = sum(len(row) == width for row in rows) >= 0.9 * len(rows) - (len(rows) > 5)
    has_names = len(rows[0]) > 1 and all(len(c) < 30 and count_words(c) <= 3 for c in rows[0])
    n_quoting = sum(f'{dialect["delimiter"]} "' in line for line in lines[:200])
    if is_regular and len(rows[0]) == width and 2 * n_quoting > len(lines[:200]):
        return width
    if _is_punctuation(lines[:200], dialect) and (has_lone_header or not has_names or width < 3):
        return 1
    if is_regular:
        return width
    return len(rows[0]) if has_names and len(rows[0]) <= width else 1


def _is_punctuation(lines: list[str], dialect: Dialect) -> bool:
    """Tell whether a space usually follows the separator, as in prose and rarely in a table."""
    exact: Dialect = dialect | {"skipinitialspace": False}
    rows = csv.reader(lines, **exact)
    spaced = [cell.startswith(" ") for row in rows for cell in row[1:] if cell]
    return dialect["delimiter"] in ",;" and 2 * sum(spaced) > len(spaced)


def _parses(lines: Iterable[str], dialect: Dialect) -> bool:
    try:
        deque(csv.reader(lines, **dialect, strict=True), 0)
    except csv.Error:
        return False
    return True


def _one_column(text: TextFile, skip: int, dialect: Dialect) -> Iterator[Row]:
    quoted: Dialect = dialect | {"delimiter": _NO_SEPARATOR, "skipinitialspace": False}
    if _parses(islice(text, skip, None), quoted):
        return ([_NO_SEPARATOR.join(row)] for row in csv.reader(islice(text, skip, None), **quoted))
    return ([line.removesuffix("\n")] for line in islice(text, skip, None))


def _table(text: TextFile, skip: int, dialect: Dialect, width: int) -> Iterator[Row]:
    """Yield rows that line up with the header, or raise an error that names the line."""
    if dialect["delimiter"] != "," and not _parses(islice(text, skip, None), dialect):
        # Quotes that are part of the text: fine if every line is a whole row regardless.
        counts = {line.count(dialect["delimiter"]) + 1 for line in islice(text, skip, None)}
        if counts <= {1, width}:
            dialect = dialect | {"quoting": csv.QUOTE_NONE}
    line = skip + 1
    for row, last_line in _rows(text, skip, dialect):
        if len(row) > width and filled(row[width:]):
            raise LadleError(
                "{name}, line {line}: {n_cells} cells, where the table has {width} "
                "columns. A cell that holds {separator!r} needs quotes around it.",
                name=text.name,
                line=line,
                n_cells=len(row),
                width=width,
                separator=dialect["delimiter"],
            )
        yield row
        line = last_line + 1


def _rows(text: TextFile, skip: int, dialect: Dialect) -> Iterator[tuple[Row, int]]:
    """Yield each row with its last line's number. A row of one line may have a stray quote."""
    reader, done = csv.reader(islice(text, skip, None), **dialect, strict=True), skip
    with suppress(csv.Error):
        for row in reader:
            yield row, (done := skip + reader.line_num)
        return
    lines: list[str] = []

    def noted(line: str) -> str:
        lines.append(line)
        return line

    for row in csv.reader(map(noted, islice(text, done, None)), **dialect):
        if len(lines) > 1 and not _parses(lines, dialect):
            raise LadleError(
                "{name}, line {line}: a quote opens and is not closed, so the rows after "
                "it would run together. Close it, and write a quote inside a cell twice: "
                '"".',
                name=text.name,
                line=done + 1,
            )
        yield row, (done := done + len(lines))
        lines.clear()
