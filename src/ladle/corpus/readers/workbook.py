"""Excel and OpenDocument workbooks."""

import json
import subprocess
import sys
from pathlib import Path

from ladle.corpus.readers import grid
from ladle.corpus.readers.archives import check_unpacked_size
from ladle.corpus.readers.columns import plain, wordiness
from ladle.corpus.readers.common import Documents, File, Findings, ReadOptions, UnreadableError
from ladle.corpus.readers.grid import Row
from ladle.errors import LadleError
from ladle.memory import available_bytes

_CLEAR_LEAD = 5


def read(file: File, options: ReadOptions, findings: Findings) -> Documents:
    sheets = _sheets(file)
    name = _choose_sheet(sheets, file.name, options.sheet)
    if len(sheets) > 1:
        findings.notes.append(f"{file.name}: read the sheet {name!r}, one of {len(sheets)}")
    return grid.documents(sheets[name], file.name, options, findings)


def _sheets(file: File) -> dict[str, list[Row]]:
    check_unpacked_size(file.path, file.name)
    # In a process of its own: one cell in a far corner makes the parser abort for lack of memory.
    script = Path(__file__).with_name("workbook_process.py")
    command = [sys.executable, "-P", str(script), str(file.path), str(available_bytes() // 2)]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    if done.returncode:
        cause = (
            done.stdout[:200].decode(errors="replace").strip() or "its cells span too large an area"
        )
        raise UnreadableError(
            f"{file.name} can't be read as a workbook: {cause}. "
            "Save the table alone, as CSV or in a new workbook without a password."
        )
    sheets: dict[str, list[Row]] = json.loads(done.stdout)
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
