"""Finds the table in a grid of cells: under any titles, with or without a header."""

import re
import statistics
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, takewhile

from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Documents, Findings
from ladle.readers.formats import columns, papers, surveys
from ladle.readers.formats.columns import Record, count_words, plain

Row = list[str]
_SAMPLE = 200
_MOST_TITLES = 30
_NAMES = """
    id text texts body content contents document documents doc review reviews comment comments
    abstract abstracts title headline message tweet tweets post sentence description summary
    response responses answer feedback speech article label category date year
    texte texto testo tekst inhalt kommentar текст
    文本 内容 正文 评论 摘要 标题 內容 內文 評論 標題 本文 テキスト
"""
_USUAL_NAMES = frozenset(_NAMES.split())


def filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def is_name(cell: str, options: ReadOptions) -> bool:
    """Tell whether the cell is a name that columns often have, or one that the user gave."""
    given = chain(options.text, options.usual_text, [options.id or ""])
    names = {plain(part) for name in given for part in (name, *name.split(","))} - {""}
    return plain(cell[:200]) in _USUAL_NAMES | names


def documents(
    rows: Iterable[Row], name: str, options: ReadOptions, findings: Findings, is_named: bool = False
) -> Documents:
    """Read a table's rows. `is_named` says that the first is certain to be the header."""
    records = _records(iter(rows), name, options, findings, is_named)
    return columns.documents(records, name, options, findings)


def _records(
    rows: Iterator[Row], name: str, options: ReadOptions, findings: Findings, is_named: bool
) -> Iterator[Record]:
    head: list[Row] = []
    n_filled = 0
    for row in rows:
        head.append(row)
        if (n_filled := n_filled + bool(filled(row))) == _SAMPLE:
            break
    places = [place for place, row in enumerate(head) if filled(row)]
    if not places:
        return
    rest = [head[place] for place in places]
    exported = next(_exported_headers(head, places), None)
    is_known = bool(is_named or exported)
    n_titles, has_header = (
        (exported[0] if exported else 0, True) if is_known else _find_top(rest, options)
    )
    for place in places[:n_titles]:
        title = " ".join(" ".join(head[place]).split())[:60]
        findings.notes.append(say("{name}: skipped a title row, {title!r}", name=name, title=title))
    top = places[n_titles]
    findings.blank_rows += top - n_titles
    if not has_header:
        findings.notes.append(
            say("{name}: no header row, so the first row is a document", name=name)
        )
    elif (
        max(map(filled, rest)) == 1
        and not is_known
        and not any(is_name(c, options) for c in head[top])
    ):
        findings.notes.append(
            say(
                "{name}: took the first row, {row!r}, as the header. If it is a document, put "
                "a row that says text above it",
                name=name,
                row="".join(head[top]).strip(),
            )
        )
    _, header, start, tool = exported or (0, head[top] if has_header else [], top + has_header, "")
    if tool:
        findings.notes.append(
            say("{name}: skipped the extra rows of {tool}'s header", name=name, tool=tool)
        )
    names = _unique_names(header)
    used = {c for row in head[top:] for c, cell in enumerate(row) if cell.strip()}

    usual = [names.get(c, f"column_{c + 1}") for c in takewhile(used.__contains__, count())]

    blanks = 0
    for row in chain(head[start:], rows):
        if not any(map(str.strip, row)):
            blanks += 1
            continue
        if len(used) == 1:  # one column: a blank between rows is an empty document
            yield from ({names.get(c, f"column_{c + 1}"): "" for c in used} for _ in range(blanks))
        else:
            findings.blank_rows += blanks
        blanks = 0
        record = dict(zip(usual, row, strict=False))
        for c in range(len(usual), len(row)):
            if c in used or row[c].strip():
                record[names.get(c, f"column_{c + 1}")] = row[c]
        yield record
    findings.blank_rows += blanks


def _exported_headers(head: list[Row], places: list[int]) -> Iterator[tuple[int, Row, int, str]]:
    """Recognise a known tool's header: its titles, names, first row of data, and the tool."""
    width = max(filled(head[row]) for row in places)
    for n_titles, top in enumerate(places[:5]):
        if n_titles and filled(head[places[n_titles - 1]]) >= max(2, width - 1):
            return  # the row above is too wide for a title
        if papers.names_of_table(head[top]) or _has_an_index(
            [head[row] for row in places[n_titles:]]
        ):
            yield n_titles, head[top], top + 1, ""
        # Orange's third row can be blank.
        for rows in places[n_titles : n_titles + 3], range(top, min(top + 3, len(head))):
            if survey := surveys.header_of([head[row] for row in rows]):
                yield n_titles, survey[0], rows[: survey[1]][-1] + 1, survey[2]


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


def _unique_names(header: Row) -> dict[int, str]:
    names: dict[int, str] = {}
    taken: set[str] = set()
    for column, cell in enumerate(header):
        if name := " ".join(cell.split()):
            names[column] = name if name not in taken else f"{name}_{column + 1}"
            taken.add(names[column])
    return names


def _find_top(rows: list[Row], options: ReadOptions) -> tuple[int, bool]:
    """Return how many of these non-blank rows are titles, and whether a header follows them."""
    usual = statistics.median_high(map(filled, rows))
    if usual == 1 and all(filled(row) == 1 for row in rows[:5]):
        return _find_top_of_column(["".join(row).strip() for row in rows], options)
    first = next(n for n, row in enumerate(rows) if filled(row) > max(1, (usual - 1) // 2))
    # Lines such as "Exported, 3 May" can stand above a header that is known by its names.
    for place in range(min(len(rows) - 1, _MOST_TITLES)):
        names = sum(is_name(cell, options) for cell in rows[place])
        is_wider = all(filled(row) < filled(rows[place]) for row in rows[:place])
        if names and is_wider and filled(rows[place]) >= max(2, usual - 1):
            if _header_votes(rows[place], rows[place + 1 :]) + 3 * names > 0:
                return place, True
            break
    if first > _MOST_TITLES:
        return 0, _header_votes(rows[0], rows[1:]) > 0
    has_header = _header_votes(rows[first], rows[first + 1 :]) >= 0
    if has_header or not first:
        return first, has_header
    # Without a header, a lone cell may be a document whose other cells are empty.
    texts = max(range(len(rows[first])), key=lambda column: len(rows[first][column]))
    is_text = [texts < len(row) and bool(row[texts].strip()) for row in rows[:first]]
    return (is_text.index(True) if any(is_text) else first), False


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
    votes = 0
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
