"""Files that are one document each: text, Markdown, HTML, XML, subtitles, RTF, PDF and Word."""

import logging
import re
import statistics
from itertools import groupby
from pathlib import Path

from ladle.errors import missing_extra
from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Documents, File, Findings, UnreadableError
from ladle.readers.formats import markup
from ladle.readers.formats.archives import check_unpacked_size
from ladle.readers.formats.text_column import count_words
from ladle.text.cells import well_formed

_HTML = (".html", ".htm", ".xhtml")
_MARKDOWN = (".md", ".markdown")
_SUBTITLES = (".srt", ".vtt")
XML = (".xml", ".tei", ".nxml")
SUFFIXES = (*_HTML, *_MARKDOWN, *_SUBTITLES, ".rst", ".pdf", ".docx", ".doc", ".rtf")
WITH_PARAGRAPHS = (".docx", ".doc", ".rtf")
_FEWEST_ANSWERS = 5
_LONGEST_ANSWER = 60  # words, in most paragraphs
_HEADING_STYLES = ("Heading", "Title", "Subtitle")
_WORD_MARKS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
_FRONT_MATTER = re.compile(r"\A---\n(?:\w[\w-]*:.*\n)(?:.*\n){0,100}?---\n")
_TIMING = re.compile(r"^[ \t]*(?:\d+:)?\d+:\d+[.,]\d+ *-->.*\n?", re.MULTILINE)
_STYLING = re.compile(r"<[^<>\n]{0,100}>|\{\\[^{}\n]{0,100}\}")
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_XML_START = re.compile(r"\s*<(?:\?xml|TEI\b)")
_CODE_PAGE = re.compile(rb"\\ansicpg(\d{3,5})")
_LINK_TARGET = re.compile(r"\]\([^()\s]*\)")


def text_of(file: File, options: ReadOptions, findings: Findings) -> str:
    if file.suffix in (".pdf", ".docx"):
        return well_formed(_from_binary(file))
    if file.suffix in (".doc", ".rtf"):
        return well_formed(_from_rtf(file, options.encoding))
    text = file.text(options, findings).read()
    if file.suffix in _SUBTITLES or has_timings(text):
        return _spoken(text)
    if file.suffix in _MARKDOWN:
        return _LINK_TARGET.sub("]", _FRONT_MATTER.sub("", text))
    if file.suffix in _HTML or _HTML_START.match(text):
        return markup.html_text(text)
    if file.suffix in XML or _XML_START.match(text):
        return markup.xml_text(text, file.name, is_certain=options.format is not None)
    return text


def is_one_text(start: str) -> bool:
    """Tell whether a file with this beginning is one document, whatever its name."""
    return bool(_HTML_START.match(start) or _XML_START.match(start)) or has_timings(start)


def has_timings(text: str) -> bool:
    return "-->" in text[:200] and bool(_TIMING.search(text, 0, 200))


def _spoken(subtitles: str) -> str:
    """Return the words after each timing, without lines that scrolling captions repeat."""
    cues = (
        re.split(r"\n\n|\n\d+[ \t]*\n?\Z", f"\n{cue}")[0] for cue in _TIMING.split(subtitles)[1:]
    )
    lines = (line.strip() for cue in cues for line in _STYLING.sub("", cue).splitlines())
    return "\n".join(line for line, _ in groupby(filter(None, lines)))


def _from_rtf(file: File, encoding: str | None) -> str:
    from striprtf.striprtf import rtf_to_text

    source = file.path.read_bytes()
    if not source.lstrip().startswith(b"{\\rtf"):
        problem = say("is in Word's old format") if file.suffix == ".doc" else say("is not RTF")
        raise UnreadableError(
            file.name, say("{problem}. Open it in Word, and save it as .docx.", problem=problem)
        )
    try:
        page = _CODE_PAGE.search(source, 0, 1000)
        encoding = encoding or f"cp{int(page[1]) if page else 1252}"
        text = str(rtf_to_text(source.decode(encoding, "replace"), errors="replace"))
        # RTF spells a rare character as two halves, which this joins.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    except Exception as error:  # it raises many kinds of error for a damaged file
        raise UnreadableError(file.name, say("is damaged: {error!r}", error=error)) from None


def _from_binary(file: File) -> str:
    check_unpacked_size(file.path, file.name)
    try:
        text = _from_pdf(file.path) if file.suffix == ".pdf" else _from_word(file.path)
    except ImportError:
        needed = missing_extra("files")
        raise UnreadableError(file.name, say("can't be read. {needed}", needed=needed)) from None
    except Exception as error:  # both raise many kinds of error for a damaged file
        raise UnreadableError(
            file.name, say("is damaged or protected: {error}", error=error)
        ) from None
    if file.suffix == ".pdf" and not text.strip():
        raise UnreadableError(
            file.name, say("holds no text. If it is a scan, run OCR on it first.")
        )
    return text


def _from_pdf(path: Path) -> str:
    import pypdf

    logging.getLogger("pypdf").addHandler(logging.NullHandler())
    text = "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", text)


def _from_word(path: Path) -> str:
    return "\n".join(text for text, _ in _word_paragraphs(path))


def _word_paragraphs(path: Path) -> list[tuple[str, bool]]:
    """Return each paragraph's text, and whether it is a heading."""
    import docx

    document = docx.Document(str(path))
    headings = {s.style_id for s in document.styles if (s.name or "").startswith(_HEADING_STYLES)}
    body, paragraphs = document.element.body, list[tuple[list[str], bool]]()
    # A text box is stored twice, and moved text at both its ends. Deleted text has its own tag.
    for copy in body.xpath(".//*[local-name() = 'Fallback'] | .//w:moveFrom"):
        copy.getparent().remove(copy)
    for part in body.xpath(
        ".//w:p | .//w:t | .//w:r/w:tab | .//w:br | .//w:cr | .//w:noBreakHyphen"
    ):
        if (tag := part.tag.rpartition("}")[2]) == "p":
            paragraphs.append(([], part.style in headings))
        else:
            paragraphs[-1][0].append(_WORD_MARKS.get(tag) or part.text or "")
    return [("".join(parts), is_heading) for parts, is_heading in paragraphs]


def looks_like_answers(file: File, text: str) -> bool:
    """Tell whether a word processor's file is a list of short texts, rather than one long one."""
    if file.suffix not in WITH_PARAGRAPHS:
        return False
    lengths = [count_words(line) for line in text.split("\n") if line.strip()]
    return len(lengths) >= _FEWEST_ANSWERS and statistics.median(lengths) <= _LONGEST_ANSWER


def read_paragraphs(file: File, options: ReadOptions, findings: Findings) -> Documents:
    """Yield a document a paragraph. Empty ones are only spacing, and a heading is metadata."""
    paragraphs = [(line, False) for line in text_of(file, options, findings).split("\n")]
    if file.suffix == ".docx":
        paragraphs = _word_paragraphs(file.path)
    fields = {}
    for text, is_heading in paragraphs:
        if is_heading:
            fields = {"heading": well_formed(text.strip())}
        elif text.strip():
            yield Document(well_formed(text.strip()), None, fields)
