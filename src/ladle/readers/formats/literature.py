"""The exports of literature databases: tagged formats, Web of Science's table, and BibTeX."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ladle.errors import LadleError
from ladle.locales import listed, say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Documents, Findings
from ladle.readers.formats import columns, grid, papers
from ladle.readers.formats.papers import Names, Record, names


class Tagged(NamedTuple):
    """A line that doesn't start with a tag goes on with the field before it."""

    tag: str  # a pattern, with the tag as its group
    first: str  # if empty, whichever tag the file starts with
    last: str | None
    names: Names


_REFWORKS_TAGS = (
    "RT|SR|ID|A[1-6BDN]|T[1-3]|J[FO]|YR|FD|[Vv][Oo]|IS|[SO]P|K1|N[O1]|P[BP]|S[NL]|C[NL]"
    "|L[AK]|D[SOB]|UL|OT"
)
_TAGGED = {
    "wos": Tagged(r"([A-Z][A-Z0-9])(?:[ \t]|$)", "PT", "ER", papers.WEB_OF_SCIENCE),
    "ris": Tagged(
        r"([A-Z][A-Z0-9]) {1,2}-(?: |$)",
        "TY",
        "ER",
        names("", "TI|T1", "AB|N2", "PY|Y1|DA", "T2|JF|JO|JA", "AU|A1", "KW", "DO"),
    ),
    "pubmed": Tagged(
        r"(?=.{4}-)([A-Z]{2,4}) *-(?: |$)",
        "PMID",
        None,
        names("PMID", "TI|BTI", "AB|OAB", "DP", "JT|TA", "FAU|AU", "OT|MH", "doi"),
    ),
    "refworks": Tagged(
        rf"({_REFWORKS_TAGS})(?: |$)",
        "RT",
        None,
        names("", "T1", "AB", "YR|FD", "JF|JO|T2|PB", "A1", "K1", "DO"),
    ),
    "endnote": Tagged(
        r"(%\S)(?: |$)", "%0", None, names("", "%T", "%X", "%D", "%J|%B|%I", "%A", "%K", "%R")
    ),
    "cnki": Tagged(r"([A-Za-z]{2,20}-[^\s:]{1,8}): ?", "SrcDatabase-来源库", None, papers.CNKI),
    "noteexpress": Tagged(
        r"\{([A-Z][\w /]{1,25})\}: ?",
        "",
        None,
        names(
            "",
            "Title",
            "Abstract",
            "Year|Date",
            "Journal|Source|Publisher",
            "Author",
            "Keywords",
            "DOI",
        ),
    ),
}
_LISTS = ("AU", "AF", "CR")  # in Web of Science, each line of these is an item
_BIBTEX = names(
    "ID",
    "title",
    "abstract",
    "year|date",
    "journal|journaltitle|booktitle",
    "author",
    "author_keywords|keywords",
    "doi",
)
_STARTS = {
    "wos": r"^PT[ \t][A-Z][ \t]*\n+[A-Z][A-Z0-9][ \t]",
    "ris": r"^TY {1,2}- \w+ *\n+[A-Z][A-Z0-9] {1,2}-",
    "pubmed": r"^PMID- \d+ *\n+[A-Z]{2,4} *- ",
    "refworks": rf"^RT [A-Z][^\n]{{2,40}}\n+(?:{_REFWORKS_TAGS}) ",
    "endnote": r"^%0 [^\n]+\n+%\S ",
    "cnki": r"^SrcDatabase-来源库: ",
    "noteexpress": r"^\{(?:Reference Type|Title|Author)\}:",
    "wos-table": r"\A\s*PT\t(?:\w\w\t)+\w\w\t?$",
    "bibtex": r"^@[A-Za-z]+ *\{[^\n={}]*,\s*[\w-]+\s*=",
}
FORMATS = tuple(_STARTS)
# The leading ^ stops the patterns from being tried inside a line.
_START = re.compile(f"^(?:{'|'.join(f'({s})' for s in _STARTS.values())})", re.MULTILINE)
_LONGEST_PREAMBLE = 1000
_TAG_LENGTH = 32
_PLAIN = str.maketrans("\xa0\u2013\u2014", " --")  # as a word processor may leave a tag
_COMMAND = re.compile(
    r"""\\(?:[`'^"~=.]\{?\\?[A-Za-z]\}?|[A-Za-z]\{[A-Za-z]\}|[bcdkruvH] +[A-Za-z]"""
    r"|[A-Za-z]{1,30}|[%&$#_])"
)
_DOI = re.compile(r"(\S+) \[doi\]")
_KEY = re.compile(r"^(@[A-Za-z]+ *\{)([^\n={}]*),(?=\s*$)", re.MULTILINE)


def format_of(start: str) -> str | None:
    found = _START.search(start, 0, _LONGEST_PREAMBLE)
    return FORMATS[found.lastindex - 1] if found and found.lastindex else None


def read(
    format: str, lines: Iterable[str], name: str, options: ReadOptions, findings: Findings
) -> Documents:
    if format == "wos-table":  # its quotes are part of the text
        return grid.documents(_rows(lines, name), name, options, findings)
    known = _BIBTEX if format == "bibtex" else _TAGGED[format].names
    records = (
        _entries(lines, name, findings)
        if format == "bibtex"
        else _records(lines, format, name, findings)
    )
    standard = papers.standard(records, known, name, findings, keeps_columns=False)
    return columns.documents(standard, name, papers.in_own_names(options, known), findings)


def _rows(lines: Iterable[str], name: str) -> Iterator[list[str]]:
    header: list[str] = []
    for number, line in enumerate(lines, 1):
        row = line.rstrip("\n").split("\t")
        header = header or (row if line.strip() else [])
        if any(row[len(header) :]) or (line.strip() and len(row) < len(header) - 1):
            raise LadleError(
                "{name}, line {number}: {n_cells} cells, for {n_columns} columns. The file is "
                "damaged or cut off; export it again.",
                name=name,
                number=number,
                n_cells=len(row),
                n_columns=len(header),
            )
        yield row


def _records(lines: Iterable[str], format: str, name: str, findings: Findings) -> Iterator[Record]:
    style, n_unfinished = _TAGGED[format], 0
    has_tag, fields, tag = re.compile(style.tag).match, dict[str, list[str]](), ""

    def record() -> Record:
        found = {tag: "".join(parts).strip("; ") for tag, parts in fields.items()}
        if format == "pubmed" and (doi := _DOI.search(f"{found.get('LID')} {found.get('AID')}")):
            found["doi"] = doi[1]
        return found

    def has_record() -> bool:
        """Between records stand the file's own first and last lines, and Ovid's extra tags."""
        return style.first in fields or any(style.names.get(tag) in papers.TEXT for tag in fields)

    for line in filter(None, map(str.rstrip, lines)):
        if not (found := has_tag(line[:_TAG_LENGTH].translate(_PLAIN))):
            if fields:
                fields[tag] += "; " if format == "wos" and tag in _LISTS else " ", line.strip()
            continue
        tag = found[1]
        style = style._replace(first=style.first or tag)
        if fields and tag in (style.first, style.last):
            if has_record():
                n_unfinished += style.last not in (None, tag)
                yield record()
            fields = {}
        if tag != style.last:
            fields.setdefault(tag, []).extend(("; ", line[found.end() :].strip()))
    if has_record():
        n_unfinished += style.last is not None
        yield record()
    if n_unfinished:
        findings.notes.append(
            say(
                "{name}: {n_unfinished:,} records have no end, so the file may be cut off or "
                "damaged",
                name=name,
                n_unfinished=n_unfinished,
            )
        )


def _entries(lines: Iterable[str], name: str, findings: Findings) -> Iterator[Record]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import (
        DuplicateBlockKeyBlock,
        DuplicateFieldKeyBlock,
        Entry,
        ParsingFailedBlock,
    )
    from pylatexenc.latex2text import LatexNodes2Text

    logging.getLogger("bibtexparser").addHandler(logging.NullHandler())
    logging.getLogger("pylatexenc").addHandler(logging.NullHandler())
    damaged = []

    @cache
    def spelled(command: str) -> str:
        try:
            return (
                "©"
                if command.endswith("copyright")
                else str(LatexNodes2Text().latex_to_text(command))
            )
        except Exception:  # a command that lacks its arguments
            return " "

    def plain(value: object) -> str:
        # Only commands go through LaTeX, where a bare % would hide the rest of an abstract.
        text = _COMMAND.sub(lambda command: spelled(command[0]), str(value))
        # LaTeX puts an accent on an i without its dot.
        text = unicodedata.normalize("NFC", re.sub("\u0131(?=[\u0300-\u036f])", "i", text))
        return " ".join(text.replace("{", "").replace("}", "").split())

    # Scopus makes keys from page numbers, which can hold a comma.
    library = parse_string(
        _KEY.sub(lambda key: f"{key[1]}{key[2].replace(',', '-')},", "".join(lines))
    )
    for block in library.blocks:
        entry = (
            block.ignore_error_block
            if isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock)
            else block
        )
        if isinstance(entry, Entry):
            record = {field.key.lower(): plain(field.value).strip('"') for field in entry.fields}
            yield record | {
                "ID": entry.key,
                "author": record.get("author", "").replace(" and ", "; "),
            }
        elif isinstance(block, ParsingFailedBlock):
            damaged.append(str((block.start_line or 0) + 1))
    if damaged:
        findings.notes.append(
            say(
                "{name}: {n_damaged:,} entries are damaged or cut off, and are left out; lines "
                "{damaged}",
                name=name,
                n_damaged=len(damaged),
                damaged=listed(damaged, 10),
            )
        )
