"""Excel workbooks in which text stays text, and nothing is cut off without a warning."""

import datetime
import math
import os
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ladle.errors import LadleError, warn
from ladle.locales import Message, say
from ladle.runtime.platforms import scratch_folder
from ladle.runtime.progress import advance
from ladle.storage.atomic import replacing
from ladle.text.cells import well_formed

Columns = dict[str, Any]

MOST_ROWS = 1_048_576  # this and the next two are Excel's limits
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767
_LONGEST_TITLE, _LONGEST_PROMPT = 32, 255  # Excel's limits for a cell's input message
LONG_TEXTS = "Long texts"
_LARGEST_EXACT = 10**15  # Excel keeps fifteen digits
_HEADER = {"bold": True, "bg_color": "#E8EEF2", "text_wrap": True}
_GOES_ON = f" [… goes on in the sheet '{LONG_TEXTS}']"


class Sheet(NamedTuple):
    """One table, from parts that all have the first one's columns."""

    name: str
    parts: Iterable[Columns]
    shares: Collection[str] = ()  # columns to show as percentages
    widths: Mapping[str, int] = {}
    wrapped: Collection[str] = ()
    headings: Mapping[str, str] = {}  # to write in place of these columns' names
    keeps_names: bool = False  # the headings are then only displayed, by the cells' format
    prompts: Mapping[str, str] = {}  # for columns to fill in, shown beside the selected cell
    n_frozen: int = 1  # columns that stay in view


def write_workbook(path: str | os.PathLike[str], sheets: Iterable[Sheet]) -> None:
    import xlsxwriter

    with replacing(path) as file, scratch_folder() as scratch:
        options = {"constant_memory": True, "use_zip64": True, "tmpdir": scratch}
        book = _Book(xlsxwriter.Workbook(file, options))
        try:
            for sheet in sheets:
                book.add(sheet)
            book.finish()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError itself
    for message in book.messages:
        warn(message)


class _Book:
    def __init__(self, workbook: Any) -> None:
        self.messages: list[Message] = []
        self._workbook = workbook
        self._rests: list[tuple[str, str, int, str]] = []
        styles: dict[str, dict[str, Any]] = {
            "header": _HEADER,
            "share": {"num_format": "0.00%"},
            "wrapped": {"text_wrap": True},
            "day": {"num_format": "yyyy-mm-dd"},
            "time": {"num_format": "yyyy-mm-dd hh:mm:ss"},
        }
        self._styles = {n: workbook.add_format(s | {"valign": "top"}) for n, s in styles.items()}
        self._styles["plain"] = workbook.add_format({"valign": "top"})

    def add(self, sheet: Sheet) -> None:
        page, row, n_pages = None, 0, 0
        for part in sheet.parts:
            if len(part) > MOST_COLUMNS:
                raise LadleError(
                    "The sheet {name} would have {n_columns:,} columns, and Excel takes "
                    "{most_columns:,}. Write CSV or Parquet instead.",
                    name=sheet.name,
                    n_columns=len(part),
                    most_columns=MOST_COLUMNS,
                )
            kinds = dict.fromkeys(sheet.wrapped, "wrapped") | dict.fromkeys(sheet.shares, "share")
            styles = [self._styles[kinds.get(name, "plain")] for name in part]
            if page is None:
                page, row, n_pages = self._page(sheet, part, 1), 1, 1
            for cells in zip(*map(_cells, part.values()), strict=True):
                if row == MOST_ROWS:
                    page.autofilter(0, 0, row - 1, len(part) - 1)
                    page, row, n_pages = self._page(sheet, part, n_pages + 1), 1, n_pages + 1
                if sheet.wrapped:
                    page.set_row(row, _height(sheet, dict(zip(part, cells, strict=True))))
                for column, (cell, style) in enumerate(zip(cells, styles, strict=True)):
                    if type(cell) is float and math.isfinite(cell):
                        page.write_number(row, column, cell, style)
                    elif cell is not None:
                        self._write(page, row, column, cell, style)
                row += 1
                advance(1, "rows")
        if page is not None and not sheet.wrapped:
            page.autofilter(0, 0, row - 1, len(part) - 1)
        if n_pages > 1:
            self.messages.append(
                say(
                    "Excel takes {most:,} rows, so {name} is spread over {n_pages} sheets.",
                    most=MOST_ROWS,
                    name=sheet.name,
                    n_pages=n_pages,
                )
            )

    def _page(self, sheet: Sheet, part: Columns, number: int) -> Any:
        page = self._workbook.add_worksheet(
            f"{sheet.name} ({number})" if number > 1 else sheet.name
        )
        page.freeze_panes(1, sheet.n_frozen)
        page.repeat_rows(0)
        for column, name in enumerate(part):
            page.set_column(column, column, sheet.widths.get(name, min(22, max(12, len(name) + 4))))
            heading, style = sheet.headings.get(name, name), self._styles["header"]
            if sheet.keeps_names and heading != name:
                display = {"num_format": f'General;General;General;"{heading}"', "valign": "top"}
                heading, style = name, self._workbook.add_format(_HEADER | display)
            self._write(page, 0, column, heading, style)
            if prompt := sheet.prompts.get(name):
                shown = {
                    "input_title": name[:_LONGEST_TITLE],
                    "input_message": prompt[:_LONGEST_PROMPT],
                }
                page.data_validation(1, column, MOST_ROWS - 1, column, {"validate": "any"} | shown)
        return page

    def _write(self, page: Any, row: int, column: int, cell: Any, style: Any) -> None:
        if isinstance(cell, bool):
            page.write_boolean(row, column, cell, style)
        elif isinstance(cell, int) and abs(cell) < _LARGEST_EXACT:
            page.write_number(row, column, cell, style)
        elif (
            isinstance(cell, datetime.date)
            and cell.year > 1900
            and not getattr(cell, "tzinfo", None)
        ):
            has_time = isinstance(cell, datetime.datetime) and cell.time() != datetime.time()
            page.write_datetime(row, column, cell, self._styles["time" if has_time else "day"])
        elif text := well_formed(str(cell)):
            page.write_string(row, column, self._fitted(page, row, column, text), style)

    def _fitted(self, page: Any, row: int, column: int, text: str) -> str:
        if len(text) < LONGEST_CELL // 2 or _length(text) <= LONGEST_CELL:
            return text
        from xlsxwriter.utility import xl_rowcol_to_cell

        pieces, start = [], 0
        while start < len(text):
            piece = text[start : start + LONGEST_CELL - len(_GOES_ON)]
            while _length(piece) > LONGEST_CELL - len(_GOES_ON):
                piece = piece[: len(piece) * 9 // 10]
            pieces.append(piece)
            start += len(piece)
        place = page.get_name(), xl_rowcol_to_cell(row, column)
        self._rests += [(*place, number, piece) for number, piece in enumerate(pieces[1:], 2)]
        return pieces[0] + _GOES_ON

    def finish(self) -> None:
        if rests := self._rests:
            self.messages.append(
                say(
                    "An Excel cell takes {most:,} characters. Longer texts go on in the sheet "
                    "{sheet!r} (cells: {n_cells:,}).",
                    most=LONGEST_CELL,
                    sheet=LONG_TEXTS,
                    n_cells=sum(number == 2 for _, _, number, _ in rests),
                )
            )
            columns = dict(
                zip(("sheet", "cell", "part", "text"), zip(*rests, strict=True), strict=True)
            )
            self.add(Sheet(LONG_TEXTS, [columns], widths={"text": 120}))
        self._workbook.close()


def _cells(values: Any) -> list[Any]:
    """Convert values to Python's own types, with None for a missing one."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iufb":
        return list(np.where(values == values, values, None).tolist())  # type: ignore[call-overload]
    series = pd.Series(values, dtype=object)
    cells = (cell.item() if isinstance(cell, np.generic) else cell for cell in series)
    return [None if missing else cell for cell, missing in zip(cells, series.isna(), strict=True)]


def _height(sheet: Sheet, row: Mapping[str, Any]) -> float:
    """Estimate a row's height in points. Bytes stand for width, which suits Chinese too."""
    lines = max(
        len(str(row[n]).encode(errors="replace")) // sheet.widths[n] + 1 for n in sheet.wrapped
    )
    return min(409, 15 * lines + 3)


def _length(text: str) -> int:
    """Count characters as Excel does, with two for an emoji."""
    return len(text.encode("utf-16-le")) // 2
