"""What differs between Windows and the rest."""

import secrets
import tempfile
from pathlib import Path


def probe_writable(folder: Path) -> None:
    """Raises OSError at once. On Windows, `tempfile` would try other names for minutes."""
    probe = folder / f".ladle.{secrets.token_hex(4)}.part"
    try:
        probe.touch(exist_ok=False)
    finally:
        if probe.exists():
            probe.unlink(missing_ok=True)


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """Make a temporary folder. If Windows can't delete it, that must not hide a real error."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
