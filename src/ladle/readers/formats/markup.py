"""The text of HTML and XML, with a line for each block."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree import ElementTree

from ladle.errors import LadleError
from ladle.locales import say
from ladle.readers.common import UnreadableError
from ladle.text.characters import HAN

Element = ElementTree.Element
# These can't be confused with the source's line ends.
_LINE = "\u2029"
_CELL = "\u2028"
_HTML_BLOCKS = "p, div, br, tr, li, dd, dt, h1, h2, h3, h4, h5, h6, title, blockquote, pre"
_BROKEN_CHINESE = re.compile(f"(?<=[{HAN}])\n(?=[{HAN}])")
_XML_BLOCKS = {"p", "l", "lb", "head", "title", "div", "sec", "item", "cell", "sp", "u", "para"}
_PARTS_OF_A_TEXT = _XML_BLOCKS - {"item"} | {"div1", "section", "chapter", "part", "book", "act"}
_PARTS_OF_A_TEXT |= {"scene", "speech", "paragraph", "line", "verse", "sentence", "s", "w", "token"}
# In TEI and JATS: what editors, printers and publishers added, and readings that were corrected.
_NOT_THE_TEXT = {"teiHeader", "facsimile", "standOff", "fw", "speaker", "del", "note", "rdg"}
_NOT_THE_TEXT |= {"journal-meta", "contrib-group", "aff", "permissions", "ref-list", "history"}
_NOT_THE_TEXT |= {"formula", "inline-formula", "disp-formula", "tex-math", "math"}
_EDITED = ("corr", "reg", "expan")  # of TEI's alternatives
_JOIN = "\x00"  # where a line ends inside a word; no XML holds this character
_BROKEN_WORD = re.compile(rf"(?:[-\u00ad\u00ac]|(?<!\s))\s*+{_JOIN}[\s{_JOIN}]*")
_EXPORTS = {
    "record": say("EndNote's XML, or other records. In EndNote, export them as RIS"),
    "TEI": say("a corpus of TEI texts. Save each in a file of its own"),
    "PubmedArticle": say("PubMed's XML. In PubMed, save them with the format PubMed"),
}


def html_text(source: str, unwanted: tuple[str, ...] = ()) -> str:
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(source)
    page.strip_tags(["script", "style", "noscript", "template", *unwanted])
    for block in page.css("pre"):
        block.replace_with(block.text().replace("\n", _LINE) + _LINE)
    page.unwrap_tags(["b", "i", "em", "strong", "u", "wbr"])  # these can fall inside a word
    page.merge_text_nodes()
    for selector, mark in (_HTML_BLOCKS, _LINE), ("td, th", _CELL):
        for block in page.css(selector):
            block.insert_after(mark)
    return _in_lines(page.text(separator=" "))


def _in_lines(marked: str) -> str:
    text = " ".join(line.strip(" \t") for line in _BROKEN_CHINESE.sub("", marked).split("\n"))
    lines = text.replace(f" {_CELL} ", _CELL).replace(_CELL, "\t").split(_LINE)
    return "\n".join(filter(None, map(str.strip, lines)))


def xml_text(source: str, name: str, is_certain: bool) -> str:
    """Extract the text. A list of records is refused, unless it `is_certain` to be one text."""
    try:
        # This parser fetches no external entity, and limits how far the others expand.
        root = ElementTree.fromstring(source.lstrip())
        if not is_certain:
            _refuse_records(root, name)
        return _in_lines(_BROKEN_WORD.sub("", "".join(_pieces(root))))
    except ElementTree.ParseError as error:
        raise UnreadableError(name, say("is not well-formed XML: {error}.", error=error)) from None
    except RecursionError:
        raise UnreadableError(name, say("is nested too deeply to be read.")) from None


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _pieces(element: Element) -> Iterator[str]:
    if _tag(element) == "choice":
        edited = [child for child in element if _tag(child) in _EDITED]
        for child in edited[:1] or element[-1:]:
            yield from _pieces(child)
        return
    # Where an element has text of its own, a child such as <hi> can fall inside a word.
    is_running = any((text or "").strip() for text in (element.text, *(c.tail for c in element)))
    yield element.text or ""
    for child in element:
        edge = _LINE if _tag(child) in _XML_BLOCKS else "" if is_running else " "
        if child.get("break") == "no":
            yield _JOIN
        else:
            yield from (edge, *(() if _tag(child) in _NOT_THE_TEXT else _pieces(child)), edge)
        yield child.tail or ""


def _refuse_records(root: Element, name: str) -> None:
    if _tag(root) in ("TEI", "TEI.2", "article", "html"):
        return
    holder = root
    for _ in range(3):  # the list may lie inside a wrapper or two
        if not len(holder):
            return
        tag, n_records = Counter(map(_tag, holder)).most_common(1)[0]
        first = next(child for child in holder if _tag(child) == tag)
        has_fields = len(set(map(_tag, first))) + len(first.attrib) >= 2
        is_plain_list = 2 < n_records == len(holder) and not (holder.text or "").strip()
        is_list = is_plain_list or (n_records > 1 and has_fields)
        if is_list and tag.lower() not in _PARTS_OF_A_TEXT:
            kind = _EXPORTS.get(
                tag, say("a list of <{tag}> records. Export them as CSV or JSON", tag=tag)
            )
            raise LadleError(
                "{name} seems to be {kind}. To read all its text as one document, give "
                "{option[format='document']}.",
                name=name,
                kind=kind,
            )
        holder = max(holder, key=lambda child: sum(1 for _ in child.iter()))
