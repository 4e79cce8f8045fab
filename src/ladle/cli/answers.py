"""Gives a table of results: printed, or as a file or figure."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ladle.cli import printing, values
from ladle.cli.options import Display
from ladle.errors import LadleError, missing_extra
from ladle.evaluate import columns
from ladle.evaluate.tables import Table
from ladle.evaluate.topics import names
from ladle.locales import listed
from ladle.model.fitted import Model
from ladle.report.workbook import Sheets
from ladle.runs.locks import claimed
from ladle.storage import tables
from ladle.storage.atomic import replacing

_FIGURES = (".png", ".svg", ".pdf")


def claimed_for(output: Path | None, force: bool, *inputs: object) -> AbstractContextManager[None]:
    if output is None:
        return nullcontext()
    if output.suffix.lower() not in ("", *tables.SUFFIXES, *_FIGURES):
        raise LadleError(
            "-o takes a table ({suffixes}) or a figure ({figures}), not {suffix}.",
            suffixes=listed(tables.SUFFIXES),
            figures=listed(_FIGURES),
            suffix=output.suffix,
        )
    return claimed(output.parent, [output.name], force, values.paths_in(*inputs))


def give(
    table: Table,
    model: Model,
    output: Path | None,
    display: Display,
    draw: Callable[[ModuleType], Any],
) -> None:
    """Print the table, or write it or its figure to `output`."""
    if output is not None and output.suffix.lower() in _FIGURES:
        try:
            from ladle import plot
        except ImportError:
            raise missing_extra("plot") from None
        with replacing(output) as file:
            draw(plot).savefig(file, format=output.suffix[1:].lower(), dpi=300)
        printing.tell(f"Wrote {output}", display)
    elif output is not None:
        write(table, model, output, display)
    if display.json:
        printing.print_json(printing.records(table.frame()))
    elif output is None:
        printing.print_table(table)
    if table.notes:
        printing.tell(table.notes)


def write(table: Table, model: Model, output: Path, display: Display) -> None:
    """Write a table. Programs read it, so its columns keep their names from Python."""
    written = {column._replace(sheet_name=None): cells for column, cells in table.columns.items()}
    for column in written.keys() & {columns.MEMBERS, columns.WORDS}:
        written[column] = list(map(column.shown, written[column]))
    if not {"name", "code"} & table.headings().keys() and tables.format_of(output) == ".xlsx":
        written[columns.NAME] = np.array(names(model), object)[table.columns[columns.TOPIC]]
    tables.write_table(output, Sheets().of(table._replace(columns=written)))
    printing.tell(f"Wrote {output}", display)
