"""Excel and OpenDocument workbooks."""

from ladle.errors import LadleError
from ladle.ingest.readers import grid
from ladle.ingest.readers.archives import check_unpacked_size
from ladle.ingest.readers.columns import plain, wordiness
from ladle.ingest.readers.common import (
    Documents,
    File,
    Findings,
    ReadOptions,
    UnreadableError,
    cell_text,
)
from ladle.ingest.readers.grid import Row

_CLEAR_LEAD = 5


def read(file: File, options: ReadOptions, findings: Findings) -> Documents:
    sheets = sheets_of(file)
    name = _choose_sheet(sheets, file.name, options.sheet)
    if len(sheets) > 1:
        findings.notes.append(f"{file.name}: read the sheet {name!r}, one of {len(sheets)}")
    return grid.documents(sheets[name], file.name, options, findings)


def sheets_of(file: File) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    check_unpacked_size(file.path, file.name)
    try:
        with file.path.open("rb") as opened:  # by content: the suffix may be wrong or gone
            book = CalamineWorkbook.from_filelike(opened)
        cells = {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}
    except BaseException as error:
        # A panic in the parser arrives as a class that can't be imported.
        if not isinstance(error, CalamineError) and type(error).__name__ != "PanicException":
            raise
        raise UnreadableError(
            file.name,
            f"can't be read as a workbook: {error}. "
            "Save the table alone, as CSV or in a new workbook without a password.",
        ) from None
    sheets = {name: [list(map(cell_text, row)) for row in rows] for name, rows in cells.items()}
    return sheets or {"": []}


def _choose_sheet(sheets: dict[str, list[Row]], file: str, wanted: str | int | None) -> str:
    names = list(sheets)
    if wanted is not None:
        by_name = [name for name in names if plain(name) == plain(str(wanted))]
        if isinstance(wanted, int) and 0 <= wanted < len(names):
            return names[wanted]
        if not by_name:
            raise LadleError(f"{file} has no sheet {wanted!r}. Its sheets are: {', '.join(names)}.")
        return by_name[0]
    if len(names) == 1:
        return names[0]
    words = {name: wordiness(c for row in sheets[name][:5000] for c in row) for name in names}
    best = max(names, key=words.__getitem__)
    rivals = [name for name in names if _CLEAR_LEAD * words[name] > words[best]]
    if len(rivals) > 1:
        raise LadleError(
            f"In {file}, more than one sheet could hold the texts: {', '.join(rivals)}. "
            "Choose one with --sheet."
        )
    return best
