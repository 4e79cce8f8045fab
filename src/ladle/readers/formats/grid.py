"""Turns a grid of cells into records, without its titles and repeated headers."""

from collections.abc import Iterable, Iterator
from itertools import chain, count, takewhile

from ladle.locales import Message, say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Documents, Findings
from ladle.readers.formats import columns
from ladle.readers.formats.header import Header, Row, filled, find_header, repeats
from ladle.readers.formats.text_column import Record

_SAMPLE = 200
_N_HINTS = 2  # cells of a row, which show quickly that it is no header
_FENCE = "```"  # ends a table that was copied from Markdown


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
        if (n_filled := n_filled + bool(filled(row))) == _SAMPLE + (options.header or 0):
            break
    if not n_filled:
        return
    header = find_header(head, name, options, is_named)
    findings.notes += _notes_on(header, head, name)
    findings.blank_rows += sum(not filled(row) for row in head[: header.top])
    names = _unique_names(header.names)
    used = {c for row in head[header.top :] for c, cell in enumerate(row) if cell.strip()}
    usual = [names.get(c, f"column_{c + 1}") for c in takewhile(used.__contains__, count())]
    # Tables that were joined repeat their headers and titles.
    above = list(filter(filled, head[: header.start])) if header.is_certain and not is_named else []
    hints = {cell[:200].strip().casefold() for row in above for cell in row[:_N_HINTS]} - {""}

    blanks = n_repeats = 0
    for row in chain(head[header.start :], rows):
        if not any(map(str.strip, row)):
            blanks += 1
            continue
        may_repeat = not hints.isdisjoint(cell[:200].strip().casefold() for cell in row[:_N_HINTS])
        if may_repeat and any(repeats(row, earlier) for earlier in above):
            n_repeats += 1
            continue
        if row[0].strip() == _FENCE and filled(row) == 1:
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
    if n_repeats:
        findings.notes.append(
            say("{name}: skipped the rows that repeat the header ({n:,})", name=name, n=n_repeats)
        )


def _notes_on(header: Header, head: list[Row], name: str) -> Iterator[Message]:
    for row in filter(filled, head[: header.top]):
        title = " ".join(" ".join(row).split())[:60]
        yield say("{name}: skipped a title row, {title!r}", name=name, title=title)
    if not header.names:
        yield say(
            "{name}: no header row, so the first row is a document. If there is one, give its "
            "number with {option[header]}",
            name=name,
        )
    elif not header.is_certain:
        yield say(
            "{name}: took the first row, {row!r}, as the header. If it is a document, give "
            "{option[header=0]}",
            name=name,
            row="".join(header.names).strip(),
        )
    if header.tool:
        yield say("{name}: skipped the extra rows of {tool}'s header", name=name, tool=header.tool)


def _unique_names(header: Row) -> dict[int, str]:
    names: dict[int, str] = {}
    taken: set[str] = set()
    for column, cell in enumerate(header):
        if name := " ".join(cell.split()):
            names[column] = name if name not in taken else f"{name}_{column + 1}"
            taken.add(names[column])
    return names
