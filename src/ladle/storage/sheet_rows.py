"""The rows of an Excel sheet as XML, which XlsxWriter takes four times as long to write.

They wait in a file, and then go into the sheet that XlsxWriter has made with only a header.
"""

import datetime
import html
import math
import re
import shutil
import string
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO

from ladle.text.cells import well_formed

_MOST_WITHOUT_ZIP64 = 1_900_000_000  # bytes of rows, which leaves room for the rest of a sheet
_LARGEST_EXACT = 10**15  # Excel keeps fifteen digits
_DAY_ZERO = datetime.datetime(1899, 12, 30)  # as Excel counts days, from March 1900 on
# Excel spells what XML can't hold as _x0001_, so a text of that very shape needs the same.
_SPELLED_OUT = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_LOOKS_SPELLED = re.compile("_(?=x[0-9a-fA-F]{4}_)")
_END_OF_ROWS = b"</sheetData>"


class Rows:
    """The rows under a header. Styles are given by their numbers in the workbook."""

    def __init__(self, path: Path, n_columns: int, day_style: int, time_style: int) -> None:
        self.last = 1  # as Excel numbers rows
        self._path, self._day_style, self._time_style = path, day_style, time_style
        self._letters = [letters_of(column) for column in range(n_columns)]
        path.touch()

    @property
    def n_bytes(self) -> int:
        return self._path.stat().st_size

    def add(self, columns: Sequence[Sequence[Any]], styles: Sequence[int], heights: Any) -> None:
        """Add rows of Python's own values. `heights` are in points, or None for the usual one."""
        numbers = [str(self.last + 1 + row) for row in range(len(columns[0]))]
        cells = [
            self._cells(letter, numbers, column, style)
            for letter, column, style in zip(self._letters, columns, styles, strict=True)
        ]
        sizes = [f' ht="{height}" customHeight="1"' for height in heights or ()]
        rows = zip(numbers, sizes or [""] * len(numbers), *cells, strict=True)
        with self._path.open("ab") as file:
            file.writelines(
                f'<row r="{number}"{size}>{"".join(own)}</row>'.encode()
                for number, size, *own in rows
            )
        self.last += len(numbers)

    def _cells(self, letter: str, numbers: list[str], column: Any, style: int) -> list[str]:
        styled = f'" s="{style}"><v>'
        return [
            f'<c r="{letter}{number}{styled}{value:.16G}</v></c>'
            if type(value) is float and math.isfinite(value)  # nearly all cells are
            else self._cell(letter + number, value, style)
            for number, value in zip(numbers, column, strict=True)
        ]

    def _cell(self, place: str, value: Any, style: int) -> str:
        if value is None:
            return ""
        if isinstance(value, bool):
            return f'<c r="{place}" s="{style}" t="b"><v>{value:d}</v></c>'
        if isinstance(value, int) and abs(value) < _LARGEST_EXACT:
            return f'<c r="{place}" s="{style}"><v>{value:d}</v></c>'
        if isinstance(value, datetime.date) and value.year > 1900 and not _has_zone(value):
            time = value.time() if isinstance(value, datetime.datetime) else datetime.time()
            days = (datetime.datetime.combine(value, time) - _DAY_ZERO) / datetime.timedelta(1)
            style = self._day_style if time == datetime.time() else self._time_style
            return f'<c r="{place}" s="{style}"><v>{days:.16G}</v></c>'
        if not (text := _escaped(str(value))):
            return ""
        content = f'<is><t xml:space="preserve">{text}</t></is>'
        return f'<c r="{place}" s="{style}" t="inlineStr">{content}</c>'

    def write_into(self, sheet: bytes, file: Any) -> None:
        """Write a sheet that has only a header, with these rows after that."""
        start, end = sheet.split(_END_OF_ROWS)
        extent = f'<dimension ref="A1:{self._letters[-1]}{self.last}"/>'
        file.write(re.sub(b"<dimension [^>]*>", extent.encode(), start, count=1))
        with self._path.open("rb") as rows:
            shutil.copyfileobj(rows, file)
        file.write(_END_OF_ROWS + end)


def write_filled(workbook: BinaryIO, sheets: Sequence[Rows], file: BinaryIO) -> None:
    """Copy a workbook into a file, with the rows for each of its sheets."""
    by_name = {f"xl/worksheets/sheet{number}.xml": rows for number, rows in enumerate(sheets, 1)}
    with (
        zipfile.ZipFile(workbook) as empty,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as filled,
    ):
        for name in empty.namelist():
            rows = by_name.get(name)
            # Some spreadsheets refuse Zip64, so only a sheet that needs it has it.
            is_huge = rows is not None and rows.n_bytes > _MOST_WITHOUT_ZIP64
            with filled.open(name, "w", force_zip64=is_huge) as member:
                if rows is None:
                    member.write(empty.read(name))
                else:
                    rows.write_into(empty.read(name), member)


def letters_of(column: int) -> str:
    """Return A for column 0, and AA for 26."""
    rounds, letter = divmod(column, 26)
    return (letters_of(rounds - 1) if rounds else "") + string.ascii_uppercase[letter]


def _has_zone(value: datetime.date) -> bool:
    return getattr(value, "tzinfo", None) is not None


def _escaped(text: str) -> str:
    text = _LOOKS_SPELLED.sub("_x005F_", well_formed(text))
    text = _SPELLED_OUT.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return html.escape(text, quote=False)
