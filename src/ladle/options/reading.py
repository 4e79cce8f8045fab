"""The options that say how files are read."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ladle.errors import whole_number
from ladle.locales import option
from ladle.options import Checked, described

LAST_HEADER_ROW = 1000


def _columns(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    return tuple(map(str, given if isinstance(given, list | tuple) else [given]))


def _column(given: Any) -> str | None:
    return None if given is None else str(given)


def _passage_length(given: Any) -> int | None:
    return None if given is None else whole_number(given, option("split"), 1)


def _header_row(given: Any) -> int | None:
    return None if given is None else whole_number(given, option("header"), 0, LAST_HEADER_ROW)


@dataclass(frozen=True)
class ReadOptions(Checked):
    """None leaves the choice to Ladle."""

    text: Any = described((), "The text column, or several to join.", list[str], check=_columns)
    id: str | None = described(None, "The id column.", check=_column)
    sheet: str | int | None = described(None, "A workbook's sheet.")
    format: str | None = described(
        None, "csv, excel, json, parquet, lines, document, mail, ris, ldac, uci, ..."
    )
    encoding: str | None = described(None, "The encoding, such as utf-8, cp1252 or gb18030.")
    vocabulary: Any = described(None, "The words of a count file, one on each line.", Path)
    split: int | None = described(
        None,
        "Cut long documents into passages of about this many words.",
        int,
        check=_passage_length,
    )
    header: int | None = described(
        None,
        "The header's row, as a spreadsheet numbers it; 0 if there is none.",
        int,
        check=_header_row,
    )
    separate: bool = described(
        False,
        "Read each open question as a separate answer, with its question and respondent.",
        bool,
        check=bool,
    )
    usual_text: Sequence[str] = ()  # a model's text columns, used if this input has them too
    usual_separate: bool = False  # whether the model read those as separate answers
