"""A table on its way into a file, with how a spreadsheet should show it."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

Columns = dict[str, Any]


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
