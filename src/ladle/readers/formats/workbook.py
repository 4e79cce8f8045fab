"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from typing import Any

from ladle.errors import LadleError, UnclearError
from ladle.locales import say
from ladle.options.reading import LAST_HEADER_ROW, ReadOptions
from ladle.readers.common import Document, File, Findings, UnreadableError
from ladle.readers.formats.archives import check_unpacked_size
from ladle.readers.formats.counts import Counts
from ladle.readers.formats.header import Row, filled
from ladle.readers.formats.term_table import counts_or_documents
from ladle.readers.formats.text_column import plain, wordiness
from ladle.readers.stored_texts import excerpt
from ladle.text.cells import cell_text

_CLEAR_LEAD = 5


def read(file: File, options: ReadOptions, findings: Findings) -> Iterator[Document | Counts]:
    sheets = sheets_of(file, hidden_too=options.sheet is not None)
    name = _choose_sheet(sheets, file.name, options.sheet)
    findings.sheets += sheets
    if len(sheets) > 1:
        findings.notes.append(
            say(
                "{file}: read the sheet {name!r}, one of {n_sheets}",
                file=file.name,
                name=name,
                n_sheets=len(sheets),
            )
        )
    return counts_or_documents(sheets[name], file.name, options, findings)


def sheets_of(file: File, hidden_too: bool = False) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    check_unpacked_size(file.path, file.name)
    try:
        with file.path.open("rb") as opened:  # by content: the suffix may be wrong or gone
            book = CalamineWorkbook.from_filelike(opened)
        shown = [
            s.name
            for s in book.sheets_metadata
            if hidden_too or s.visible == SheetVisibleEnum.Visible
        ]
        sheets = {name: _rows(book.get_sheet_by_name(name)) for name in shown}
    except BaseException as error:
        # A panic in the parser arrives as a class that can't be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise UnreadableError(
            file.name,
            say(
                "can't be read as a workbook: {error}. Save the table alone, as CSV or in a "
                "new workbook without a password.",
                error=error,
            ),
        ) from None
    return sheets or {"": []}


def _rows(sheet: Any) -> list[Row]:
    """Return the rows. A cell merged downwards fills each of them, unless it is the text."""
    rows = [list(map(cell_text, row)) for row in sheet.to_python()]
    if merged := [
        area for area in sheet.merged_cell_ranges or () if rows and area[1][0] > area[0][0]
    ]:
        top, left = sheet.start
        words = list(map(wordiness, zip(*rows[:1000], strict=True)))
        for (first, column), (last, _) in merged:
            first, column = first - top, column - left
            if (
                0 <= first < len(rows)
                and 0 <= column < len(words)
                and (not first or words[column] < max(words))
            ):
                for row in filter(filled, rows[first + 1 : last - top + 1]):
                    row[column] = rows[first][column]
    # Empty rows above the first cell count, so that a row has the number that its user sees.
    return [[] for _ in range(min(sheet.start[0], LAST_HEADER_ROW) if rows else 0)] + rows


def read_html(file: File, options: ReadOptions, findings: Findings) -> Iterator[Document | Counts]:
    """Read a web page's table, which sites such as CNKI offer as .xls."""
    from selectolax.lexbor import LexborHTMLParser

    text = file.text(options, findings).read()
    page = LexborHTMLParser(text)
    for gap in page.css("br"):
        gap.replace_with(" ")
    rows = [
        [cell.text().strip() for cell in row.iter() if cell.tag in ("td", "th")]
        for row in page.css("tr")
    ]
    if not rows:
        raise UnreadableError(file.name, say("is a web page with no table in it."))
    if "</table" not in text.lower():
        findings.notes.append(
            say("{name}: its table has no end, so the file may be cut off", name=file.name)
        )
    return counts_or_documents(rows, file.name, options, findings)


def _example(rows: list[Row]) -> str:
    return excerpt(" | ".join(cell for row in rows[:20] for cell in row[:20] if cell.strip()))


def _choose_sheet(sheets: dict[str, list[Row]], file: str, wanted: str | int | None) -> str:
    names = list(sheets)
    if wanted is not None:
        by_name = [name for name in names if plain(name) == plain(str(wanted))]
        if isinstance(wanted, int) and 0 <= wanted < len(names):
            return names[wanted]
        if not by_name:
            raise LadleError(
                "{file} has no sheet {wanted!r}. Its sheets are: {names}.",
                file=file,
                wanted=wanted,
                names=", ".join(names),
            )
        return by_name[0]
    if len(names) == 1:
        return names[0]
    words = {name: wordiness(c for row in sheets[name][:5000] for c in row) for name in names}
    best = max(names, key=words.__getitem__)
    rivals = [name for name in names if _CLEAR_LEAD * words[name] > words[best]]
    if len(rivals) > 1:
        raise UnclearError(
            say(
                "In {file}, more than one sheet could hold the texts: {rivals}. Choose one with "
                "the option {option[sheet]}.",
                file=file,
                rivals=", ".join(rivals),
            ),
            "sheet",
            {name: _example(sheets[name]) for name in names},
        )
    return best
