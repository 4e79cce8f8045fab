"""Survey tools' tables, whose headers take several rows; and the files of SPSS and Stata."""

import json
import re
import subprocess
import sys
import warnings
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from itertools import zip_longest
from typing import Any

import pandas as pd
from pandas.io.stata import StataReader

from ladle.errors import missing_extra
from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers.common import File, Findings, UnreadableError
from ladle.readers.decoding import detect_encoding
from ladle.text.cells import cell_text

Row = list[str]
_ORANGE_TYPES = {
    "",
    "c",
    "continuous",
    "d",
    "discrete",
    "s",
    "string",
    "t",
    "time",
    "text",
    "basket",
}
_ORANGE_FLAGS = {"class", "c", "meta", "m", "ignore", "i", "weight", "w"}
_QUALTRICS = {"StartDate": "Start Date", "ResponseId": "Response ID", "V1": "ResponseID"}
_PREVIEW = ("survey preview", "survey test", "offline survey preview", "调查预览", "調查預覽")
_PREVIEW_CODES = ("1", "2", "17")  # the same, in an export of numbers
_PREVIEWS = {
    **dict.fromkeys(["status", "responsetype", "v7"], _PREVIEW),
    "distributionchannel": ("preview", "test"),
    "mode": ("pretest",),  # SoSci Survey
    "istestdata": ("1", "true"),  # Alchemer
}


def header_of(rows: list[Row]) -> tuple[Row, int, str] | None:
    """Recognise a survey tool's header. Return its names, its number of rows, and the tool."""
    first, second, third = ([cell.strip() for cell in row] for row in [*rows, [], []][:3])
    under = dict(zip(first, second, strict=False))
    if any(cell.startswith("{") and "ImportId" in cell for cell in third):
        return first, 3, "Qualtrics"
    if any(under.get(name) == label for name, label in _QUALTRICS.items()):
        return first, 2, "Qualtrics"
    ids = [
        name
        for name in first
        if name.lower().replace(" ", "").replace("_", "") in ("respondentid", "collectorid")
    ]
    if (
        ids and any(second) and not any(under.get(name) for name in ids)
    ) or "Open-Ended Response" in second:
        return _joined(first, second), 2, "SurveyMonkey"
    types = [cell for name, cell in zip(first, second, strict=False) if name]
    is_typed = len(types) > 1 and {*types} & {"string", "text"} and {*types} <= _ORANGE_TYPES
    if is_typed and all(
        word in _ORANGE_FLAGS or "=" in word for cell in third for word in cell.split()
    ):
        return first, 3, "Orange"
    return None


def without_previews(
    records: Iterable[dict[str, str]], name: str, findings: Findings
) -> Iterator[dict[str, str]]:
    """Leave out what a survey's authors typed while they tried it."""
    n_previews, marks = 0, None
    for record in records:
        marks = _marks_of_previews(record) if marks is None else marks
        if marks and any(record.get(key, "").strip().lower() in values for key, values in marks):
            n_previews += 1
        else:
            yield record
    if n_previews:
        findings.notes.append(
            say("{name}: left out {n:,} previews and tests of the survey", name=name, n=n_previews)
        )


def _marks_of_previews(headings: Iterable[str]) -> list[tuple[str, tuple[str, ...]]]:
    plain = {re.sub("[ _]", "", heading.lower()): heading for heading in headings}
    marks = _PREVIEWS | ({"status": _PREVIEW + _PREVIEW_CODES} if "responseid" in plain else {})
    return [(plain[name], values) for name, values in marks.items() if name in plain]


def _joined(questions: Row, choices: Row) -> Row:
    """Join each question, which heads only its first column, to the choices below it."""
    names, question = [], ""
    for heading, choice in zip_longest(questions, choices, fillvalue=""):
        question = heading or question
        is_plain = choice in ("", "Response", "Open-Ended Response")
        names.append(heading if is_plain else f"{question} {choice}")
    return names


# In a process of its own, because a damaged file can crash this library, which is written in C.
_READ_SPSS = """
import json, sys, pyreadstat
table, facts = pyreadstat.read_sav(sys.argv[1], output_format="dict")
labels = facts.variable_value_labels
columns = [[name, *(labels.get(name, {}).get(x, x) for x in table[name])] for name in table]
json.dump(list(zip(*columns)), sys.stdout, default=str)
"""


def spss_rows(file: File, options: ReadOptions) -> Iterator[Row]:
    if find_spec("pyreadstat") is None:
        raise UnreadableError(
            file.name, say("can't be read. {needed}", needed=missing_extra("files"))
        )
    # Isolated from the working folder, where a user's file could stand in for a module.
    command = [sys.executable, "-P", "-c", _READ_SPSS, str(file.path)]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition(": ")[2][:200]
        raise UnreadableError(
            file.name, say("can't be read as SPSS data, and may be damaged. {cause}", cause=cause)
        )
    return (list(map(cell_text, row)) for row in json.loads(done.stdout))


class _StataFile(StataReader):  # type: ignore[misc]
    """pandas refuses labels that repeat, and takes all text before Stata 14 for Latin-1."""

    def labelled(self) -> pd.DataFrame:
        table, labels = self.read(), self.value_labels()
        for column, name in zip(table.columns, self._lbllist, strict=True):
            if name in labels:
                table[column] = [labels[name].get(value, value) for value in table[column]]
        return table

    @property
    def is_unicode(self) -> bool:
        return bool(self._format_version >= 118)


def stata_rows(file: File, options: ReadOptions) -> Iterator[Row]:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            _StataFile(file.path, convert_categoricals=False) as reader,
        ):
            rows, is_unicode = list(rows_of(reader.labelled())), reader.is_unicode
    except Exception as error:  # it raises many kinds of error for a damaged file
        raise UnreadableError(
            file.name,
            say("can't be read as Stata data, and may be damaged: {error!r}", error=error),
        ) from None
    foreign = "\n".join(cell for row in rows for cell in row if not cell.isascii())
    if is_unicode or not foreign:
        return iter(rows)
    encoding = options.encoding or detect_encoding(foreign.encode("latin-1"))[0] or "cp1252"
    try:
        return iter([[cell.encode("latin-1").decode(encoding) for cell in row] for row in rows])
    except (UnicodeError, LookupError):
        raise UnreadableError(
            file.name,
            say(
                "has text that is not {encoding}. Give the option {option[encoding]}.",
                encoding=encoding,
            ),
        ) from None


def rows_of(table: pd.DataFrame) -> Iterator[Row]:
    """Yield the header, and then each row as a CSV file would spell it."""
    yield list(map(cell_text, table.columns))
    columns = [_cells(column) for _, column in table.items()]
    yield from map(list, zip(*columns, strict=True))


def _cells(column: "pd.Series[Any]") -> Row:
    if str(column.dtype).lower() == "float32":  # widened directly, 0.1 becomes 0.10000000149
        column = column.astype("float32").astype(str).astype(float)
    values = (value.tolist() if hasattr(value, "tolist") else value for value in column)
    return ["" if is_na else cell_text(v) for v, is_na in zip(values, column.isna(), strict=True)]
