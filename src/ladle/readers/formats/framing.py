"""Removes what is certain not to be part of a document's text."""

import re
from collections import Counter
from itertools import pairwise

_GUTENBERG_START, _GUTENBERG_END = (
    re.compile(rf"^\*\*\* ?{edge} OF TH(?:E|IS) PROJECT GUTENBERG[^*]{{0,300}}\*\*\*", re.MULTILINE)
    for edge in ("START", "END")
)
_GUTENBERG_CLOSING = re.compile(r"^End of (?:the |this )?Project Gutenberg", re.MULTILINE | re.I)
_TIME = r"[\[(]?\d\d?:\d\d(?::\d\d)?[\])]?"
_SPEAKER = re.compile(
    rf"^[ \t>-]*(?:{_TIME} *)?([^\W\d_][\w.'\u2019-]{{0,20}}(?: [\w.'\u2019(/)-]{{1,20}}){{0,3}}?)"
    rf"(?:(?: *{_TIME})? ?(?::(?=\s)|\uff1a)|[ \t]+{_TIME}[ \t]*$)",
    re.MULTILINE,
)
_MOST_SPEAKERS = 50


def is_gutenberg(text: str) -> bool:
    return "PROJECT GUTENBERG" in text and bool(_GUTENBERG_START.search(text))


def without_licence(text: str) -> str:
    """Keep only the book, of a file from Project Gutenberg."""
    if not is_gutenberg(text):
        return text
    books = _GUTENBERG_START.split(text)[1:]
    bodies = (_GUTENBERG_CLOSING.split(_GUTENBERG_END.split(book)[0])[0] for book in books)
    return "\n".join(bodies).strip()


def without_speakers(text: str) -> str:
    """Remove the labels that start the turns of a transcript, such as "Interviewer:"."""
    if ":" not in text and "\uff1a" not in text:
        return text
    turns = Counter(speakers := _SPEAKER.findall(text))
    n_repeated = sum(n for n in turns.values() if n > 1)
    n_lines = sum(1 for line in text.splitlines() if line.strip())
    # A long turn is wrapped into many lines, so speakers who take turns need not start many.
    n_changes = sum(a != b and min(turns[a], turns[b]) > 1 for a, b in pairwise(speakers))
    is_transcript = n_repeated >= max(3, 0.6 * turns.total()) and (
        4 * n_repeated >= n_lines or n_changes >= max(3, n_repeated / 3)
    )
    return _SPEAKER.sub("", text) if is_transcript and len(turns) <= _MOST_SPEAKERS else text
