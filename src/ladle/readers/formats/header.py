"""Finds the header among a table's first rows: under any titles, or not at all."""

import re
import statistics
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ladle.errors import LadleError
from ladle.options.reading import ReadOptions
from ladle.readers.formats import papers, surveys
from ladle.readers.formats.text_column import USUAL_NAMES, count_words, plain
from ladle.readers.months import written_date

Row = list[str]
_MOST_TITLES = 30
_DATE = re.compile(r"\d{1,4}[./年-]\d\d?[./月-]\d{1,4}")


class Header(NamedTuple):
    names: Row  # empty if there is no header
    top: int  # the table's first row; any above are titles
    start: int  # the first row of data
    is_certain: bool = True
    tool: str = ""  # whose header takes several rows


def filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def is_name(cell: str, options: ReadOptions) -> bool:
    """Tell whether the cell is a name that columns often have, or one that the user gave."""
    given = chain(options.text, options.usual_text, [options.id or ""])
    names = {plain(part) for name in given for part in (name, *name.split(","))} - {""}
    return plain(cell[:200]) in USUAL_NAMES | names


def find_header(head: list[Row], name: str, options: ReadOptions, is_named: bool) -> Header:
    """`head` has a row that is not blank. `is_named` says that the first such is the header."""
    places = [place for place, row in enumerate(head) if filled(row)]
    if options.header == 0 and not is_named:
        return Header([], places[0], places[0])
    if options.header and not is_named:
        if options.header - 1 not in places:
            raise LadleError(
                "{name} has nothing in row {row}, so that is not its header.",
                name=name,
                row=options.header,
            )
        places = places[places.index(options.header - 1) :]
        exported = next(_exported_headers(head, places), None)
        if exported and exported.top == places[0]:
            return exported
        return Header(head[places[0]], places[0], places[0] + 1)
    if exported := next(_exported_headers(head, places), None):
        return exported
    rows = [head[place] for place in places]
    n_titles, has_header = (0, True) if is_named else _find_top(rows, options)
    top = places[n_titles]
    is_certain = (
        is_named or max(map(filled, rows)) > 1 or any(is_name(c, options) for c in head[top])
    )
    return Header(head[top] if has_header else [], top, top + has_header, is_certain)


def repeats(row: Row, earlier: Row) -> bool:
    """Tell whether a row is an earlier one again. A joined table may lack a column or add one."""
    pairs = zip(row, earlier, strict=False)
    n_same = sum(a.strip().casefold() == b.strip().casefold() != "" for a, b in pairs)
    return n_same > 0 and n_same >= 0.7 * max(filled(row), filled(earlier))


def _without_repeats(rows: list[Row], of: list[Row]) -> list[Row]:
    """Leave out the repeats of a header or its titles. Rows that most others repeat are data."""
    others = [row for row in rows if not any(repeats(row, earlier) for earlier in of)]
    return others if 2 * len(others) > len(rows) else rows


def _exported_headers(head: list[Row], places: list[int]) -> Iterator[Header]:
    """Recognise a known tool's header."""
    width = max(filled(head[row]) for row in places)
    for n_titles, top in enumerate(places[:5]):
        if n_titles and filled(head[places[n_titles - 1]]) >= max(2, width - 1):
            return  # the row above is too wide for a title
        if papers.names_of_table(head[top]) or _has_an_index(
            [head[row] for row in places[n_titles:]]
        ):
            yield Header(head[top], top, top + 1)
        # Orange's third row can be blank.
        for rows in places[n_titles : n_titles + 3], range(top, min(top + 3, len(head))):
            if survey := surveys.header_of([head[row] for row in rows]):
                yield Header(survey[0], top, rows[: survey[1]][-1] + 1, tool=survey[2])


def _has_an_index(rows: list[Row]) -> bool:
    """Tell whether rows have names under an empty heading, as pandas and R write them."""
    header, labels = rows[0], [row[0].strip() for row in rows[1:]]
    return (
        not header[0].strip()
        and filled(header) == max(map(filled, rows)) - 1 > 0
        and all(cell.strip() for cell in header[1 : filled(header) + 1])
        and all(count_words(cell) < 8 and not cell.strip().isdigit() for cell in header[1:])
        and all(labels)
        and len(set(labels)) == len(labels) > 0
    )


def _find_top(rows: list[Row], options: ReadOptions) -> tuple[int, bool]:
    """Return how many of these non-blank rows are titles, and whether a header follows them."""
    usual = statistics.median_high(map(filled, rows))
    if usual == 1 and all(filled(row) == 1 for row in rows[:5]):
        return _find_top_of_column(["".join(row).strip() for row in rows], options)
    first = next(n for n, row in enumerate(rows) if filled(row) > max(1, (usual - 1) // 2))
    for place in reversed(range(min(len(rows) - 1, _MOST_TITLES))):
        if filled(rows[place]) >= max(2, usual - 1) and _is_header_under_titles(
            rows, place, options
        ):
            return place, True
    if first > _MOST_TITLES:
        return 0, _header_votes(rows[0], rows[1:]) > 0
    has_header = _header_votes(rows[first], rows[first + 1 :]) >= 0
    if has_header or not first:
        return first, has_header
    # Without a header, a lone cell may be a document whose other cells are empty.
    texts = max(range(len(rows[first])), key=lambda column: len(rows[first][column]))
    is_text = [texts < len(row) and bool(row[texts].strip()) for row in rows[:first]]
    return (is_text.index(True) if any(is_text) else first), False


def _is_header_under_titles(rows: list[Row], place: int, options: ReadOptions) -> bool:
    """Tell whether a row is clearly a header, and each row above is narrower or gives a date."""
    row, width = rows[place], filled(rows[place])
    as_wide = [above for above in rows[:place] if filled(above) >= width]
    if len(as_wide) > 2 or not all(any(map(_has_date, above)) for above in as_wide):
        return False
    if any(map(_has_date, row)) or any(repeats(row, above) for above in rows[:place]):
        return False
    below = _without_repeats(rows[place + 1 :], rows[:place])
    votes = _header_votes(row, below) + 3 * sum(is_name(cell, options) for cell in row)
    return votes > (1 if as_wide else 0)


def _has_date(cell: str) -> bool:
    return len(cell) < 80 and bool(_DATE.search(cell) or written_date(cell))


def _find_top_of_column(cells: list[str], options: ReadOptions) -> tuple[int, bool]:
    for place, cell in enumerate(islice(cells, 5)):
        if is_name(cell, options):
            return place, True
    lengths = sorted(map(count_words, cells[1:])) or [0]
    is_short = (
        2 * max(1, count_words(cells[0])) < lengths[len(lengths) // 10] and len(cells[0]) < 40
    )
    return 0, is_short and cells[0][-1] not in ".!\u3002\uff01"


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell[:100])


def _header_votes(first: Row, rest: list[Row]) -> int:
    """Score above zero if the first row is unlike those under it, as a header is."""
    votes, rest = 0, _without_repeats(rest, [first])
    for column, cell in enumerate(cell.strip() for cell in first):
        below = [row[column].strip() for row in rest if column < len(row) and row[column].strip()]
        if not cell or not below:
            votes -= len(cell) > 100
        elif _shape(cell) in map(_shape, below):
            votes -= 2
        elif all(re.search(r"\d", value[:100]) for value in below) and not re.search(r"\d", cell):
            votes += 2
        elif (usual := statistics.median(map(count_words, below))) >= 3:
            is_short = count_words(cell) <= usual / 3 or cell.endswith(("?", "\uff1f", ":"))
            votes += 1 if is_short and len(cell) < 300 else -1
    return votes
