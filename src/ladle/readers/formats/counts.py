"""Count formats: LDA-C, UCI bag of words, Matrix Market, and SciPy's .npz."""

import re
import zipfile
import zlib
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from ladle.errors import LadleError
from ladle.locales import Message, say
from ladle.options.reading import ReadOptions
from ladle.readers.common import File, Findings
from ladle.readers.decoding import TextFile
from ladle.readers.formats.archives import check_unpacked_size

MAX_WORDS = 50_000_000  # in a vocabulary; a file that claims more is damaged
MAX_DOCUMENTS = 2_000_000_000  # which 32 bits can number
MAX_COUNT = 2**31 - 1  # the largest that 32 bits hold
_UNUSED_ROWS = 1_000_000  # rows or columns a header may claim beyond what its entries can fill
_LINES_AT_ONCE = 50_000
_WHOLE = re.compile(r"\d{1,18}(?:\.0*)?", re.ASCII)


class Counts(NamedTuple):
    matrix: Any
    vocabulary: list[str] | None
    ids: Sequence[str | int] | None = None


def _whole(text: str, name: str, line: int, what: Message, lowest: int, highest: int) -> int:
    if _WHOLE.fullmatch(text) and lowest <= (value := int(text.partition(".")[0])) <= highest:
        return value
    hint = say(" Weights such as TF-IDF are not counts.") if what == "a count" else ""
    raise LadleError(
        "{name}, line {line}: {what} must be a whole number from {lowest} to {highest:,}, not "
        "{text!r}.{hint}",
        name=name,
        line=line,
        what=what,
        lowest=lowest,
        highest=highest,
        text=text[:30],
        hint=hint,
    )


def _filled_lines(text: TextFile, findings: Findings) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text, 1):
        if line.strip():
            yield number, line
        else:
            findings.blank_rows += 1


def _check_claim(name: str, n_documents: int, n_words: int, n_entries: int) -> None:
    most = _UNUSED_ROWS + 10 * n_entries
    if n_documents > min(most, MAX_DOCUMENTS) or n_words > min(10 * most, MAX_WORDS):
        raise LadleError(
            "{name} claims {n_documents:,} documents and {n_words:,} words for {n_entries:,} "
            "entries. The limit for so few is {most:,} documents and {most_words:,} words.",
            name=name,
            n_documents=n_documents,
            n_words=n_words,
            n_entries=n_entries,
            most=most,
            most_words=min(10 * most, MAX_WORDS),
        )


def _matrix(rows: ArrayLike, columns: ArrayLike, counts: ArrayLike, shape: tuple[int, int]) -> Any:
    places = np.asarray(rows), np.asarray(columns)
    return scipy.sparse.coo_array((np.asarray(counts, np.int64), places), shape)


def read_ldac(file: File, options: ReadOptions, findings: Findings) -> Counts:
    vocabulary = _vocabulary(file, options, findings)
    last_word = (MAX_WORDS if vocabulary is None else len(vocabulary)) - 1
    rows, columns, counts = array("i"), array("i"), array("i")
    n_documents = 0
    for line, text in _filled_lines(file.text(options, findings), findings):
        length, *pairs = text.split()
        if _whole(length, file.name, line, say("the number of words"), 0, MAX_WORDS) != len(pairs):
            raise LadleError(
                "{name}, line {line}: announces {length} words but has {n_pairs}.",
                name=file.name,
                line=line,
                length=length,
                n_pairs=len(pairs),
            )
        for word, _, count in (pair.partition(":") for pair in pairs):
            rows.append(n_documents)
            columns.append(
                _whole(word, file.name, line, say("a word's place in the vocabulary"), 0, last_word)
            )
            counts.append(_whole(count, file.name, line, say("a count"), 0, MAX_COUNT))
        n_documents += 1
    n_words = max(columns, default=0) + 1 if vocabulary is None else len(vocabulary)
    _check_claim(file.name, n_documents, n_words, len(counts))
    return Counts(_matrix(rows, columns, counts, (n_documents, n_words)), vocabulary)


def read_uci(file: File, options: ReadOptions, findings: Findings) -> Counts:
    lines = _filled_lines(file.text(options, findings), findings)
    sizes: list[int] = []
    for what, limit in (
        (say("the number of documents"), MAX_DOCUMENTS),
        (say("the number of words"), MAX_WORDS),
        (say("the number of entries"), 10**12),
    ):
        line, text = next(lines, (len(sizes) + 1, ""))
        sizes.append(_whole(text.strip(), file.name, line, what, 0, limit))
    n_documents, n_words, n_entries = sizes
    limits = {
        say("the document"): (1, n_documents),
        say("the word"): (1, n_words),
        say("a count"): (0, MAX_COUNT),
    }
    parts = [np.empty((0, 3), np.int32)]
    while part := list(islice(lines, _LINES_AT_ONCE)):
        parts.append(_entries(part, file.name, limits))
    rows, columns, counts = np.concatenate(parts).T
    if len(counts) != n_entries:
        raise LadleError(
            "{name}, line 3: announces {n_entries:,} entries but has {n_counts:,}. Is it cut "
            "short?",
            name=file.name,
            n_entries=n_entries,
            n_counts=len(counts),
        )
    _check_claim(file.name, n_documents, n_words, n_entries)
    matrix = _matrix(rows - 1, columns - 1, counts, (n_documents, n_words))
    return Counts(matrix, _vocabulary(file, options, findings), range(1, n_documents + 1))


def _entries(
    lines: list[tuple[int, str]], name: str, limits: dict[Message, tuple[int, int]]
) -> NDArray[np.int32]:
    """Return a row for each line, or an error that names the first bad one."""
    lowest, highest = zip(*limits.values(), strict=True)
    with suppress(ValueError):
        table = np.loadtxt([text for _, text in lines], comments=None, ndmin=2)
        if table.shape[1] == 3 and (table == table.round().clip(lowest, highest)).all():
            return table.astype(np.int32)
    for line, text in lines:
        if len(text.split()) != 3:
            break
        for field, (what, bounds) in zip(text.split(), limits.items(), strict=True):
            _whole(field, name, line, what, *bounds)
    raise LadleError(
        "{name}, line {line}: expected a document, a word and a count.", name=name, line=line
    )


def read_matrix_market(file: File, options: ReadOptions, findings: Findings) -> Counts:
    import io

    import scipy.io

    # Decoded and ended with a newline here, which is the only form that SciPy reads safely.
    text = file.text(options, findings).read()
    data = (text.strip().replace("\0", "?") + "\n").encode()
    try:
        n_documents, n_words, n_entries, *_ = scipy.io.mminfo(io.BytesIO(data))
        if n_entries > len(data):
            raise ValueError(f"its header claims {n_entries:,} entries, more than it can hold")
        _check_claim(file.name, n_documents, n_words, n_entries)
        # Read as reals: as integers, 0.5 would silently become 0.
        matrix = scipy.io.mmread(io.BytesIO(re.sub(rb"(?i)\A(.*) integer", rb"\1 real", data)))
    except LadleError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        raise LadleError(
            "{name} is not a valid Matrix Market file: {error}", name=file.name, error=error
        ) from None
    return Counts(matrix, _vocabulary(file, options, findings))


def read_npz(file: File, options: ReadOptions, findings: Findings) -> Counts:
    check_unpacked_size(file.path, file.name)
    try:
        matrix: Any = scipy.sparse.load_npz(file.path)
        n_documents, n_words = matrix.shape
    except (ValueError, KeyError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise LadleError(
            "{name} is not a matrix from scipy.sparse.save_npz: {error}",
            name=file.name,
            error=error,
        ) from None
    _check_claim(file.name, n_documents, n_words, matrix.data.size)
    return Counts(matrix, _vocabulary(file, options, findings))


def vocabulary_names(name: str) -> list[str]:
    """Return what the tools of the field call the vocabulary of a count file, in lower case."""
    whole = Path(name).name.lower()
    stem = Path(whole).stem
    endings = [
        f"{start}{end}" for start in (whole, stem) for end in (".vocab", ".vocab.txt", ".tokens")
    ]
    return [*endings, f"vocab.{stem.removeprefix('docword.')}.txt", "vocab.txt", "vocabulary.txt"]


def _vocabulary(file: File, options: ReadOptions, findings: Findings) -> list[str] | None:
    given = options.vocabulary
    if given is None:
        beside = {path.name.lower(): path for path in file.origin.parent.iterdir()}
        given = next((beside[name] for name in vocabulary_names(file.name) if name in beside), None)
    if given is None:
        findings.notes.append(
            say(
                "{name}: no vocabulary found, so words are numbers; see the option "
                "{option[vocabulary]}",
                name=file.name,
            )
        )
        return None
    if not isinstance(given, str | PathLike):
        return list(given)
    if not Path(given).is_file():
        raise LadleError("There is no vocabulary file {given}.", given=given)
    findings.notes.append(
        say("{name}: words from {vocabulary}", name=file.name, vocabulary=Path(given).name)
    )
    # A blank line inside keeps its place, or every later word would shift.
    return [line.strip() for line in TextFile(Path(given)).read().rstrip().split("\n")]
