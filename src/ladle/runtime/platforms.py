"""What differs between Windows and the rest."""

import re
import secrets
import shlex
import sys
import tempfile
from pathlib import Path


def quoted(argument: object) -> str:
    """As it must be typed in this system's shell."""
    text = str(argument)
    if sys.platform != "win32":
        return shlex.quote(text)
    # Double quotes work in cmd and in PowerShell, and no path can hold one.
    return text if re.fullmatch(r"[\w.:\\/-]+", text) else f'"{text}"'


def probe_writable(folder: Path) -> None:
    """Raises OSError at once. On Windows, `tempfile` would try other names for minutes."""
    probe = folder / f".ladle.{secrets.token_hex(4)}.part"
    try:
        probe.touch(exist_ok=False)
    finally:
        if probe.exists():
            probe.unlink(missing_ok=True)


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """Windows can't delete a file that a failed reader holds, which must not hide its error."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
