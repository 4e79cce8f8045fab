"""A table of results: its numbers, and each column's heading and meaning.

The page, the app, the workbook, the Word file and the terminal only render these.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import pandas as pd

from ladle.evaluate.reliability import LEVELS, as_figure, level_of
from ladle.locales import NOTHING, Message, say, verbatim

# A share is shown as a percentage, an estimate with three significant digits, and a topic's number
# as a link on a page.
Kind = Literal["plain", "count", "share", "estimate", "topic", "reliability"]


class Column(NamedTuple):
    name: str  # for programs: in Python, JSON and CSV
    heading: Message
    meaning: Message = NOTHING
    kind: Kind = "plain"
    width: int | None = None  # in characters, for a column of text
    sheet_name: str | None = None  # in a workbook, where `name` alone would say too little

    def shown(self, value: Any) -> str:
        """Write one value for a reader. A missing one is blank."""
        if isinstance(value, list):
            return " ".join(map(str, value))
        if pd.isna(value):
            return ""
        if self.kind == "reliability":
            return say("{figure} {level}", figure=as_figure(value), level=LEVELS[level_of(value)])
        if self.kind == "count":
            return f"{round(value):,}"
        if not isinstance(value, float):
            return value if isinstance(value, str) else str(value)
        usual = ".1f" if abs(value) >= 100 else ".3f"
        return format(value, {"share": ".1%", "estimate": ".3g"}.get(self.kind, usual))


class Table(NamedTuple):
    title: Message
    columns: Mapping[Column, Any]  # with each one's values
    notes: Message = NOTHING  # what was decided, which a reader needs to know

    @classmethod
    def of(
        cls, title: Message, values: Any, known: Sequence[Column] = (), notes: Message = NOTHING
    ) -> "Table":
        """Make a table from a DataFrame or a dict. Other columns than the `known` are plain."""
        by_name = {column.name: column for column in known}
        columns = {
            by_name.get(name) or Column(str(name), verbatim(name)): cells
            for name, cells in values.items()
        }
        return cls(title, columns, notes)

    def frame(self) -> pd.DataFrame:
        """Return it for a Python user, with any notes in `attrs["description"]`."""
        frame = pd.DataFrame({column.name: cells for column, cells in self.columns.items()})
        frame.attrs = {"description": str(self.notes)} if self.notes else {}
        return frame

    def filled(self) -> "Table":
        """Return it without the columns that have no value at all."""
        kept = {c: cells for c, cells in self.columns.items() if pd.Series(cells).notna().any()}
        return self._replace(columns=kept)

    def rows(self) -> Iterator[list[str]]:
        """Yield each row's cells as a reader sees them."""
        values = (pd.Series(cells, dtype=object).tolist() for cells in self.columns.values())
        for row in zip(*values, strict=True):
            yield [column.shown(value) for column, value in zip(self.columns, row, strict=True)]

    def headings(self) -> dict[str, Message]:
        return {column.name: column.heading for column in self.columns}

    def meanings(self) -> list[Message]:
        return [
            say("{heading}: {meaning}", heading=column.heading, meaning=column.meaning)
            for column in self.columns
            if column.meaning
        ]
