"""The formats, and telling which one a file is in."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from ladle.errors import LadleError
from ladle.locales import listed, say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, File, Findings, UnreadableError
from ladle.readers.decoding import TextFile
from ladle.readers.formats import (
    counts,
    delimited,
    framing,
    grid,
    guard,
    lines,
    literature,
    mail,
    news,
    papers,
    prose,
    records,
    surveys,
    tweets,
    workbook,
)
from ladle.readers.formats.counts import Counts
from ladle.readers.formats.header import Row, is_name

_NEWS_LINES = 3000  # within which a first article ends
Reader = Callable[[File, ReadOptions, Findings], Iterator[Document | Counts]]


def _from_rows(rows: Callable[[File, ReadOptions], Iterator[Row]]) -> Reader:
    return lambda file, options, findings: grid.documents(
        rows(file, options), file.name, options, findings, is_named=True
    )


TEXT_READERS: dict[str, Reader] = {
    "csv": delimited.read,
    "excel": workbook.read,
    "html-table": workbook.read_html,
    "json": records.read_json,
    "jsonl": records.read_json,
    "parquet": records.read_parquet,
    "spss": _from_rows(surveys.spss_rows),
    "stata": _from_rows(surveys.stata_rows),
    "mbox": mail.read_mbox,
    "lines": lines.read_plain,
    "gibbslda": lines.read_gibbslda,
    "mallet": lines.read_mallet,
}
# These are read from a file's whole text, whatever it was saved as: Word, PDF, HTML or plain.
WHOLE_TEXT = ("document", *literature.FORMATS, *news.FORMATS)
COUNT_READERS: dict[str, Callable[[File, ReadOptions, Findings], Counts]] = {
    "ldac": counts.read_ldac,
    "uci": counts.read_uci,
    "mm": counts.read_matrix_market,
    "npz": counts.read_npz,
}
TABLES = (
    "csv",
    "excel",
    "json",
    "jsonl",
    "parquet",
    "html-table",
    "spss",
    "stata",
    "mbox",
    *WHOLE_TEXT[1:],
)
FORMATS = (*TEXT_READERS, "mail", *WHOLE_TEXT, *COUNT_READERS)
_OTHER_NAMES = {
    "csv": "tsv tab",
    "excel": "xlsx xlsm xlsb xls ods",
    "jsonl": "ndjson jsonlines",
    "parquet": "pq",
    "spss": "sav zsav",
    "stata": "dta",
    "mail": "eml emlx maildir",
    "mbox": "mbx",
    "wos": "ciw isi",
    "pubmed": "nbib medline",
    "endnote": "enw",
    "bibtex": "bib",
    "ldac": "lda-c blei",
    "mm": "mtx matrix-market",
    "gibbslda": "gibbslda++",
}
BY_SUFFIX = {
    f".{name}": format
    for format in FORMATS
    for name in (format, *_OTHER_NAMES.get(format, "").split())
} | dict.fromkeys((*prose.SUFFIXES, *prose.XML), "document")


def named_format(name: str) -> str:
    spelled = f".{str(name).lower().lstrip('.')}"
    if (found := "lines" if spelled in (".txt", ".text") else BY_SUFFIX.get(spelled)) is None:
        raise LadleError(
            "There is no format {name!r}. Use one of: {formats}.",
            name=name,
            formats=listed(FORMATS),
        )
    return found


def format_of(file: File, options: ReadOptions) -> str:
    if options.format is not None:
        return named_format(options.format)
    with file.path.open("rb") as opened:
        start = opened.read(mail.LONGEST_HEADERS)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) and file.suffix not in (
        ".doc",
        ".docx",
        ".npz",
    ):
        return "excel"
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith((b"$FL2", b"$FL3", b"<stata_dta>")):
        return "spss" if start.startswith(b"$") else "stata"
    if (
        start.startswith((b"BZh9", b"\xfd7zXZ", b"7z\xbc", b"Rar!", b"\x28\xb5\x2f\xfd"))
        or start[257:262] == b"ustar"
    ):
        raise UnreadableError(
            file.name, say("is an archive other than zip or gzip. Unpack it first.")
        )
    found = BY_SUFFIX.get(file.suffix)
    if found is None and (kind := mail.format_of(start)):
        return kind
    if found is None or file.suffix == ".xls":  # web sites often call a text table .xls
        return _from_content(file, options)
    if found in literature.FORMATS or file.suffix in (".tsv", ".tab"):
        return literature.format_of("".join(islice(file.text(options, Findings()), 50))) or found
    return found


def _from_content(file: File, options: ReadOptions) -> str:
    text = file.text(options, Findings())
    head = [line.strip(" \n") for line in islice((line for line in text if line.strip()), 50)]
    first = head[0].strip() if head else ""
    opening = "".join(islice(text, _NEWS_LINES))
    if found := literature.format_of(opening) or news.format_of(opening):
        return found
    if file.suffix == ".xls" and first.startswith("<"):
        return "html-table"
    if prose.is_one_text(opening) or framing.is_gutenberg(opening):
        return "document"
    if tweets.START.match(opening):
        return "json"
    if first.lower().startswith("%%matrixmarket"):
        return "mm"
    if first.startswith("#doc source pos"):
        raise LadleError("{name} is a MALLET state. Bring it in with: ladle import", name=file.name)
    if re.match(r'\{\s*("|$)|\[\s*(\{|"|$)', first):
        return "jsonl" if len(head) > 1 and first.endswith("}") else "json"
    if re.fullmatch(r"\d+(\s+\d+:\S+)+", next((line for line in head if line != "0"), "").strip()):
        return "ldac"
    if first.isascii() and first.isdigit() and len(head) > 1:
        if all(line.strip().isdigit() for line in head[:3]):
            return "uci"
        if file.suffix == ".dat" or _announces_its_lines(text, first):
            return "gibbslda"
    is_table = bool(options.text or options.header) or _looks_tabular(head, options)
    # A tag, a tab and a value on each line look like a table of two columns.
    if not is_table or (not options.text and first.count("\t") == 1 and first[:2].isupper()):
        guard.require_documents(opening.split("\n"), file.name)
    if is_table:
        return "csv"
    return "document" if guard.is_wrapped(opening.split("\n")) else "lines"


def _announces_its_lines(text: TextFile, first: str) -> bool:
    return str(sum(1 for line in text if line.strip()) - 1) == first


def _looks_tabular(head: list[str], options: ReadOptions) -> bool:
    if not head:
        return False
    names = [name.strip("\"' ") for name in re.split("[,;\t|]", head[0])]
    has_header = all(len(name) < 40 for name in names) and any(is_name(n, options) for n in names)
    if any(papers.names_of_table(re.split("[,;\t]", line.replace('"', ""))) for line in head[:5]):
        return True
    tabs = {line.strip().count("\t") for line in head}
    is_aligned = len(head) > 1 and len(tabs) == 1 and tabs != {0}
    return (has_header and len(names) > 1) or is_aligned or head[0].lower().startswith("sep=")
