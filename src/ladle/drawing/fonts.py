"""Finds installed fonts that have the characters of a figure. Needs Matplotlib."""

from contextlib import suppress

from matplotlib import font_manager, rcParams

from ladle.errors import warn


def families_for(characters: set[str]) -> list[str]:
    """Return the usual font, followed by installed ones that have the characters it lacks."""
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
        warn(
            "No installed font has {missing}, so some labels will show as boxes. Install one, "
            "such as Noto Sans CJK (Debian's package is fonts-noto-cjk).",
            missing="".join(sorted(missing)[:5]),
        )
    return families


def one_font_for(characters: set[str]) -> str:
    """Find the font file with most of these characters, for drawing with no fallback."""
    files = [
        font_manager.findfont(font_manager.FontProperties(family=[family]))
        for family in families_for(characters)
    ]

    def coverage(file: str) -> int:
        font = font_manager.get_font(file)
        return sum(bool(font.get_char_index(ord(character))) for character in characters)

    return str(max(files, key=coverage))


def _add_new_fonts() -> None:
    """Add the fonts that were installed since Matplotlib last listed them."""
    known = {entry.fname for entry in font_manager.fontManager.ttflist}
    for path in set(font_manager.findSystemFonts()) - known:
        with suppress(OSError, RuntimeError):
            font_manager.fontManager.addfont(path)
