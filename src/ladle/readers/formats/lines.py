"""Formats with a document on each line: plain text, GibbsLDA++ and MALLET's input."""

from collections.abc import Iterable
from itertools import repeat

from ladle.errors import LadleError
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Documents, File, Findings
from ladle.readers.formats import prose


def read_plain(file: File, options: ReadOptions, findings: Findings) -> Documents:
    if file.suffix in (*prose.WITH_PARAGRAPHS, ".pdf"):
        return prose.read_paragraphs(file, options, findings)
    return _documents(file.text(options, findings), findings)


def _documents(lines: Iterable[str], findings: Findings) -> Documents:
    """Yield a document a line. Blank lines count, except at either end of the file."""
    blanks, started = 0, False
    for line in lines:
        if not line.strip():
            blanks += 1
            continue
        if started:
            yield from repeat(Document(""), blanks)
        else:
            findings.blank_rows += blanks
        blanks, started = 0, True
        yield Document(line.strip())
    findings.blank_rows += blanks


def read_gibbslda(file: File, options: ReadOptions, findings: Findings) -> Documents:
    lines = enumerate(file.text(options, findings), 1)
    first, header = next(((n, line.strip()) for n, line in lines if line.strip()), (1, ""))
    if not (header.isascii() and header.isdigit() and len(header) < 19):
        raise LadleError(
            "{name}, line {first}: GibbsLDA++ starts with the number of documents.",
            name=file.name,
            first=first,
        )
    expected, found = int(header), 0
    for number, line in lines:
        if found < expected:
            found += 1
            yield Document(line.strip())
        elif line.strip():
            raise LadleError(
                "{name}, line {number}: more than the {expected:,} documents announced.",
                name=file.name,
                number=number,
                expected=expected,
            )
    if found < expected:
        raise LadleError(
            "{name}, line {first}: announces {expected:,} documents but has {found:,}.",
            name=file.name,
            first=first,
            expected=expected,
            found=found,
        )


def read_mallet(file: File, options: ReadOptions, findings: Findings) -> Documents:
    for number, line in enumerate(file.text(options, findings), 1):
        parts = line.split("\t", 2) if line.count("\t") >= 2 else line.split(None, 2)
        if not line.strip():
            findings.blank_rows += 1
        elif len(parts) < 2:
            raise LadleError(
                "{name}, line {number}: MALLET input needs a name, a label and the text.",
                name=file.name,
                number=number,
            )
        else:
            name, label, text = (part.strip() for part in [*parts, ""][:3])
            yield Document(text, name, {"label": label})
