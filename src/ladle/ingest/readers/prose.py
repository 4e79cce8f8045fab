"""Files that are one document each: text, Markdown, HTML, PDF and Word."""

import logging
import re
from pathlib import Path

from ladle.errors import missing_extra
from ladle.ingest.readers.archives import check_unpacked_size
from ladle.ingest.readers.common import (
    Document,
    Documents,
    File,
    Findings,
    ReadOptions,
    UnreadableError,
    well_formed,
)

_HTML, _MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
SUFFIXES = (*_HTML, *_MARKDOWN, ".rst", ".pdf", ".docx")
_FRONT_MATTER = re.compile(r"\A---\n(?:\w[\w-]*:.*\n)(?:.*\n){0,100}?---\n")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


def read(file: File, options: ReadOptions, findings: Findings) -> Documents:
    yield Document(text_of(file, options, findings), Path(file.name).name)


def text_of(file: File, options: ReadOptions, findings: Findings) -> str:
    if file.suffix in (".pdf", ".docx"):
        return well_formed(_from_binary(file))
    text = file.text(options, findings).read()
    if file.suffix in _MARKDOWN:
        return _LINK_TARGET.sub("]", _FRONT_MATTER.sub("", text))
    if file.suffix in _HTML:
        from selectolax.lexbor import LexborHTMLParser

        page = LexborHTMLParser(text)
        page.strip_tags(["script", "style", "noscript", "template"])
        page.unwrap_tags(["b", "i", "em", "strong", "u", "wbr"])  # these can fall inside a word
        page.merge_text_nodes()
        return page.text(separator=" ")
    return text


def _from_binary(file: File) -> str:
    check_unpacked_size(file.path, file.name)
    try:
        text = _from_pdf(file.path) if file.suffix == ".pdf" else _from_word(file.path)
    except ImportError:
        needed = missing_extra("This format", "files")
        raise UnreadableError(file.name, f"can't be read. {needed}") from None
    except Exception as error:  # both libraries raise all sorts for a damaged file
        raise UnreadableError(file.name, f"is damaged or protected: {error}") from None
    if file.suffix == ".pdf" and not text.strip():
        raise UnreadableError(file.name, "holds no text. If it is a scan, run OCR on it first.")
    return text


def _from_pdf(path: Path) -> str:
    import pypdf

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    text = "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text)


def _from_word(path: Path) -> str:
    import docx

    # Every paragraph, those in tables too.
    return "\n".join(p.text for p in docx.Document(str(path)).element.body.xpath(".//w:p"))
