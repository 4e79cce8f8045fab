"""Tells the files that Ladle wrote from a user's own of the same name."""

import codecs
import json
import re
import zipfile
from pathlib import Path

# A spreadsheet or pandas saves a table with another start or line ending, so one that was edited
# there is the user's.
_HEADERS = re.compile(
    codecs.BOM_UTF8 + rb"(topic,name,share,words\n|id,excerpt,tokens,top_topic,topic_0[^\r\n]*\n)"
)


def is_ladles(path: Path) -> bool:
    try:
        if path.suffix == ".html":
            return quotes_documents(path) is not None
        if path.suffix == ".ladle":
            return zipfile.is_zipfile(path)
        with path.open("rb") as file:
            return bool(_HEADERS.match(file.readline(1 << 22)))
    except OSError:
        return False


def quotes_documents(path: Path) -> bool | None:
    """What the data of a report says; None for a page that is not a report."""
    from selectolax.lexbor import LexborHTMLParser

    element = LexborHTMLParser(path.read_bytes()).css_first("script#data")
    try:
        return None if element is None else json.loads(element.text())["documents"] is not None
    except (ValueError, KeyError, TypeError):
        return None
