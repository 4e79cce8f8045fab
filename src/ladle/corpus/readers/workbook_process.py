"""A script that prints a workbook's cells as JSON text. Arguments: its path, a memory limit."""

import contextlib
import datetime
import json
import sys

from python_calamine import CalamineError, CalamineWorkbook


def spelled(value: object) -> str:
    """As `common.cell_text` does; importing that would load NumPy and pandas here."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)


def main(path: str, memory: str) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # not every system has limits
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (int(memory), int(memory)))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        with open(path, "rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: [list(map(spelled, row)) for row in book.get_sheet_by_name(name).to_python()]
            for name in book.sheet_names
        }
    except CalamineError as error:
        print(ascii(str(error)))
        sys.exit(1)
    json.dump(sheets, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
