"""Finds installed fonts that have the characters of a figure. Needs Matplotlib."""

import warnings
from contextlib import suppress

from matplotlib import font_manager, rcParams


def families_for(characters: set[str]) -> list[str]:
    """The usual font, followed by installed ones that have the characters it lacks."""
    families = list(rcParams["font.family"])
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    missing = {c for c in characters if c.isprintable() and not usual.get_char_index(ord(c))}
    if missing:
        _add_new_fonts()
    for entry in sorted(
        font_manager.fontManager.ttflist, key=lambda e: ("Sans CJK SC" not in e.name, e.name)
    ):
        if missing and entry.name not in families and not entry.name.startswith("Last Resort"):
            font = font_manager.get_font(entry.fname)
            if found := {c for c in missing if font.get_char_index(ord(c))}:
                families.append(entry.name)
                missing -= found
    if missing:
        warnings.warn(
            f"No installed font has {''.join(sorted(missing)[:5])}, "
            "so some labels will show as boxes. "
            "Install one, such as Noto Sans CJK (Debian's package is fonts-noto-cjk).",
            stacklevel=4,
        )
    return families


def one_font_for(characters: set[str]) -> str:
    """The file that has most of them, for drawing that can't fall back on a second font."""
    files = [
        font_manager.findfont(font_manager.FontProperties(family=[family]))
        for family in families_for(characters)
    ]

    def coverage(file: str) -> int:
        font = font_manager.get_font(file)
        return sum(bool(font.get_char_index(ord(character))) for character in characters)

    return str(max(files, key=coverage))


def _add_new_fonts() -> None:
    """Matplotlib lists fonts once, so it misses any that were installed since."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)
