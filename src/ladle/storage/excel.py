"""Excel workbooks in which text stays text, and nothing is cut off without a warning."""

import datetime
import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ladle.errors import LadleError, warn
from ladle.locales import Message, say
from ladle.runtime.platforms import scratch_folder
from ladle.runtime.progress import advance
from ladle.storage.atomic import replacing
from ladle.storage.sheet_rows import Rows, letters_of, write_filled
from ladle.storage.sheets import Columns, Sheet
from ladle.text.cells import well_formed

MOST_ROWS = 1_048_576  # this and the next two are Excel's limits
MOST_COLUMNS = 16_384
LONGEST_CELL = 32_767
_LONGEST_TITLE, _LONGEST_PROMPT = 32, 255  # Excel's limits for a cell's input message
LONG_TEXTS = "Long texts"
_ROWS_AT_ONCE = 2000
_PLAIN = str, int, float, datetime.date
_HEADER = {"bold": True, "bg_color": "#E8EEF2", "text_wrap": True, "valign": "top"}
_GOES_ON = f" [… goes on in the sheet '{LONG_TEXTS}']"


def write_workbook(path: str | os.PathLike[str], sheets: Iterable[Sheet]) -> None:
    with replacing(path) as file, scratch_folder() as scratch:
        book = _Book(Path(scratch))
        for sheet in sheets:
            book.add(sheet)
        book.write(file)
    for message in book.messages:
        warn(message)


class _Book:
    """XlsxWriter makes the sheets, with their headers and styles. `Rows` fills them."""

    def __init__(self, scratch: Path) -> None:
        import xlsxwriter  # only when a workbook is written, since every command loads this file

        self.messages: list[Message] = []
        self._scratch, self._empty = scratch, io.BytesIO()
        self._workbook = workbook = xlsxwriter.Workbook(self._empty, {"in_memory": True})
        self._rows: list[Rows] = []  # of each sheet
        self._rests: list[tuple[str, str, int, str]] = []
        styles: dict[str, dict[str, Any]] = {
            "plain": {},
            "share": {"num_format": "0.00%"},
            "wrapped": {"text_wrap": True},
            "day": {"num_format": "yyyy-mm-dd"},
            "time": {"num_format": "yyyy-mm-dd hh:mm:ss"},
        }
        # XlsxWriter has no public way to ask for a style's number.
        self._styles = {
            name: workbook.add_format(style | {"valign": "top"})._get_xf_index()  # noqa: SLF001
            for name, style in styles.items()
        }
        self._header = workbook.add_format(_HEADER)

    def add(self, sheet: Sheet) -> None:
        pages: list[Any] = []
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
            if not pages:
                pages.append(self._page(sheet, part, 1))
            columns, n_done = dict(zip(part, map(_cells, part.values()), strict=True)), 0
            while n_left := len(next(iter(columns.values()))) - n_done:
                if self._rows[-1].last == MOST_ROWS:
                    pages.append(self._page(sheet, part, len(pages) + 1))
                n_now = min(n_left, MOST_ROWS - self._rows[-1].last, _ROWS_AT_ONCE)
                some = {name: cells[n_done : n_done + n_now] for name, cells in columns.items()}
                self._fill(pages[-1], sheet, some, styles)
                n_done += n_now
                advance(n_now, "rows")
        if pages and not sheet.wrapped:
            for page, rows in zip(pages, self._rows[-len(pages) :], strict=True):
                page.autofilter(0, 0, rows.last - 1, len(part) - 1)
        if len(pages) > 1:
            self.messages.append(
                say(
                    "Excel takes {most:,} rows, so {name} is spread over {n_pages} sheets.",
                    most=MOST_ROWS,
                    name=sheet.name,
                    n_pages=len(pages),
                )
            )

    def _page(self, sheet: Sheet, part: Columns, number: int) -> Any:
        page = self._workbook.add_worksheet(
            f"{sheet.name} ({number})" if number > 1 else sheet.name
        )
        file, styles = self._scratch / str(len(self._rows)), self._styles
        self._rows.append(Rows(file, len(part), styles["day"], styles["time"]))
        page.freeze_panes(1, sheet.n_frozen)
        page.repeat_rows(0)
        for column, name in enumerate(part):
            page.set_column(column, column, sheet.widths.get(name, min(22, max(12, len(name) + 4))))
            heading, style = sheet.headings.get(name, name), self._header
            if sheet.keeps_names and heading != name:
                display = {"num_format": f'General;General;General;"{heading}"'}
                heading, style = name, self._workbook.add_format(_HEADER | display)
            page.write_string(0, column, self._fitted(page, 0, column, heading), style)
            if prompt := sheet.prompts.get(name):
                shown = {
                    "input_title": name[:_LONGEST_TITLE],
                    "input_message": prompt[:_LONGEST_PROMPT],
                }
                page.data_validation(1, column, MOST_ROWS - 1, column, {"validate": "any"} | shown)
        return page

    def _fill(self, page: Any, sheet: Sheet, part: Columns, styles: list[int]) -> None:
        """Add rows to the latest page."""
        rows, heights = self._rows[-1], _heights(sheet, part) if sheet.wrapped else None
        too_long = sorted(
            (row, column, cells)
            for column, cells in enumerate(part.values())
            for row, cell in enumerate(cells)
            if isinstance(cell, str) and len(cell) > LONGEST_CELL // 2
        )
        for row, column, cells in too_long:
            cells[row] = self._fitted(page, rows.last + row, column, cells[row])
        rows.add(list(part.values()), styles, heights)

    def _fitted(self, page: Any, row: int, column: int, text: str) -> str:
        if _length(text := well_formed(text)) <= LONGEST_CELL:
            return text
        pieces, start = [], 0
        while start < len(text):
            piece = text[start : start + LONGEST_CELL - len(_GOES_ON)]
            while _length(piece) > LONGEST_CELL - len(_GOES_ON):
                piece = piece[: len(piece) * 9 // 10]
            pieces.append(piece)
            start += len(piece)
        place = page.get_name(), f"{letters_of(column)}{row + 1}"
        self._rests += [(*place, number, piece) for number, piece in enumerate(pieces[1:], 2)]
        return pieces[0] + _GOES_ON

    def write(self, file: BinaryIO) -> None:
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
        write_filled(self._empty, self._rows, file)


def _cells(values: Any) -> list[Any]:
    """Convert values to Python's numbers, dates and strings, with None for a missing one."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "iufb":
        return list(np.where(values == values, values, None).tolist())  # type: ignore[call-overload]
    series = pd.Series(values, dtype=object)
    cells = (cell.item() if isinstance(cell, np.generic) else cell for cell in series)
    return [
        None if is_missing else cell if isinstance(cell, _PLAIN) else str(cell)
        for cell, is_missing in zip(cells, series.isna(), strict=True)
    ]


def _heights(sheet: Sheet, part: Columns) -> list[int]:
    """Estimate the rows' heights in points. Bytes stand for width, which suits Chinese too."""
    lines = [
        [len(str(cell).encode(errors="replace")) // sheet.widths[name] + 1 for cell in part[name]]
        for name in sheet.wrapped
    ]
    return [min(409, 15 * max(of_row) + 3) for of_row in zip(*lines, strict=True)]


def _length(text: str) -> int:
    """Count characters as Excel does, with two for an emoji."""
    return len(text.encode("utf-16-le")) // 2
