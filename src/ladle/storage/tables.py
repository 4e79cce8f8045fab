"""Tables in the format that their names ask for. A spreadsheet opens the CSV safely."""

import codecs
import csv
import io
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.locales import listed
from ladle.model import Model
from ladle.runtime.memory import pieces
from ladle.runtime.progress import activity, advance
from ladle.storage.atomic import replacing
from ladle.storage.excel import write_workbook
from ladle.storage.parquet import write_parquet
from ladle.storage.sheets import Columns, Sheet
from ladle.text.cells import well_formed

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
UNWRITTEN = (
    *(".xls", ".xlsm", ".ods", ".json", ".jsonl", ".html", ".sav", ".dta", ".rds", ".gz", ".zip"),
    *(".doc", ".docx", ".odt", ".rtf", ".ppt", ".pptx", ".pdf", ".png", ".svg", ".jpg", ".npy"),
)
UNCLEAR_FROM = 0.8  # the second topic's share, as a part of the first's
STATUS = "answer_status"  # the last column of a table of texts
_DECIMALS = 9
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_MAY_CHANGE = re.compile(
    f"{_CONTROL.pattern}|[\ud800-\udfff]|\n[\\s{re.escape(''.join(_FORMULA_STARTS))}]"
)
_NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?%?", re.ASCII)


class Mixed(NamedTuple):
    """Some documents, their topic mixes, and any codes."""

    corpus: Corpus
    rows: slice
    mixes: Floats
    codes: Columns | None = None  # the last columns of their table, if people have coded any text
    probabilities: Floats | None = None  # of the codes, if these are new documents


class _Shares(np.ndarray[Any, Any]):
    """Marks the columns of a mix, which stand side by side in a table."""


def as_text(cell: str) -> str:
    """Put an apostrophe in front of a cell that a spreadsheet would take for a formula.

    Control characters become spaces: R and pandas end a cell at NUL, and a terminal obeys escapes.
    """
    cell = _CONTROL.sub(" ", cell)
    is_formula = cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))
    return well_formed(f"'{cell}" if is_formula and not _NUMBER.fullmatch(cell) else cell)


def _column(values: Any) -> Any:
    if getattr(getattr(values, "dtype", None), "kind", "O") in "iuf":
        return pyarrow.array(values, from_pandas=True)
    series = pd.Series(values, dtype=object)
    pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
    texts = ["" if missing else str(value) for value, missing in pairs]
    # One search of all cells together spares nearly every one a closer look.
    if _MAY_CHANGE.search("\n".join(["", *texts])):
        texts = [as_text(text) if _MAY_CHANGE.search(f"\n{text}") else text for text in texts]
    return pyarrow.array([text or None for text in texts], pyarrow.string())


def format_of(path: Path) -> str:
    """Return one of `SUFFIXES`. A name that says nothing gets CSV."""
    suffix = path.suffix.lower()
    if suffix in UNWRITTEN:
        raise LadleError(
            "Ladle writes tables as {suffixes}; not as {suffix}.",
            suffixes=listed(SUFFIXES),
            suffix=path.suffix,
        )
    return suffix if suffix in SUFFIXES else ".csv"


def write_table(path: Path, sheet: Sheet) -> None:
    if (format := format_of(path)) == ".xlsx":
        write_workbook(path, [sheet])
    elif format == ".parquet":
        write_parquet(path, sheet.parts)
    else:
        write_csv(path, sheet.parts, "\t" if format == ".tsv" else ",")


def columns_of(table: pd.DataFrame) -> Columns:
    return {str(name): column for name, column in table.items()}


def write_csv(path: str | os.PathLike[str], parts: Iterable[Columns], separator: str = ",") -> None:
    """Write one table from parts that all have the first one's columns."""
    with replacing(path) as file:
        file.write(codecs.BOM_UTF8)  # without it, Excel assumes the system's encoding
        for number, part in enumerate(parts):
            if not number:
                header = io.StringIO()
                csv.writer(header, delimiter=separator).writerow(map(as_text, part))
                file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
            file.writelines(_lines(list(part.values()), separator))
            advance(len(next(iter(part.values()))), "rows")


def _lines(columns: list[Any], separator: str) -> Iterator[Any]:
    """Yield the rows. Arrow writes a placeholder for the shares, which are formatted here."""
    places = [place for place, column in enumerate(columns) if isinstance(column, _Shares)]
    shares, mark = [columns[place] for place in places], secrets.token_hex(8)
    cells = [_column(column) for column in columns if not isinstance(column, _Shares)]
    if shares:
        cells.insert(places[0], pyarrow.repeat(mark, len(shares[0])))
    table, body = pyarrow.table(cells, names=list(map(str, range(len(cells))))), io.BytesIO()
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
    pyarrow.csv.write_csv(table, body, options)
    first, *rest = body.getvalue().split(f'"{mark}"'.encode())
    yield first
    if shares:
        rows = _spelled(np.array(shares).T, separator)
        yield b"".join(chain.from_iterable(zip(rows, rest, strict=True)))


def _spelled(shares: Floats, separator: str) -> list[bytes]:
    """Write each row of numbers from 0 to 1 with nine decimals, as three 32-bit words a cell.

    Arrow's formatter takes six times as long; see `writing` in benchmarks/commands.py.
    """
    heads, middles, tails = _digits(separator)
    rest = np.rint(shares * 10**_DECIMALS).astype(np.uint32, order="C")
    words = np.empty((*rest.shape, 3), np.uint32)
    for place, (table, unit) in enumerate([(heads, 10**7), (middles, 1000), (tails, 1)]):
        digits = rest // np.uint32(unit)
        rest -= digits * np.uint32(unit)
        words[..., place] = table.take(digits)
    text, width = words.tobytes(), 12 * shares.shape[1]
    return [text[start : start + width - 1] for start in range(0, len(text), width)]


@cache
def _digits(separator: str) -> list[NDArray[np.uint32]]:
    words = (
        [f"{n / 100:.2f}" for n in range(101)],
        [f"{n:04}" for n in range(10_000)],
        [f"{n:03}{separator}" for n in range(1000)],
    )
    return [np.frombuffer("".join(table).encode(), np.uint32) for table in words]


def write_topics(path: str | os.PathLike[str], topics: pd.DataFrame) -> None:
    columns: Columns = {name: topics[name] for name in ("topic", "name")}
    columns["share"] = topics["share"].round(_DECIMALS)
    for name in topics.columns[topics.columns.str.startswith("words")]:
        columns[name] = [" ".join("_".join(word.split()) for word in own) for own in topics[name]]
    write_csv(path, [columns])


def _topic_columns(table: Floats) -> Columns:
    return {f"topic_{topic}": column for topic, column in enumerate(table.T.copy())}


def leaders(mixes: Floats, is_empty: NDArray[np.bool_], names: Sequence[str]) -> Columns:
    """Return each document's top topic. It is unclear if the second is close, or if it is empty."""
    top = mixes.argmax(axis=1)
    shares = mixes[np.arange(len(mixes)), top]
    n_close = np.count_nonzero(mixes >= UNCLEAR_FROM * shares[:, None], axis=1)
    return {
        "top_topic": pd.arrays.IntegerArray(top, is_empty),
        "top_name": [None if empty else names[k] for k, empty in zip(top, is_empty, strict=True)],
        "top_share": np.where(is_empty, np.nan, shares.round(_DECIMALS)),
        "unclear": (n_close > 1) | is_empty,
    }


def suggested(
    model: Model, mixes: Floats, is_empty: NDArray[np.bool_], names: Sequence[str]
) -> Columns:
    """Return the likeliest of the topics that have a code or keywords, if the model has any."""
    if not (topics := model.labelled_topics()):
        return {}
    found = leaders(mixes[:, topics], is_empty, [names[topic] for topic in topics])
    return {"suggested": found["top_name"]}


def with_metadata(
    before: Columns, corpus: Corpus, rows: Any, carried: Sequence[str], after: Columns | None = None
) -> Columns:
    """Put Ladle's columns around those of the metadata that are `carried`."""
    columns, reserved = dict(before), {name.lower() for name in before | (after or {})}
    for name in carried:
        free = name
        while free.lower() in reserved or free in columns or (free != name and free in carried):
            free += "_input"
        is_there = name in corpus.metadata
        columns[free] = corpus.metadata[name].iloc[rows] if is_there else [None] * len(before["id"])
    return columns | (after or {})


def document_rows(
    model: Model, part: Mixed, carried: Sequence[str], names: Sequence[str]
) -> Columns:
    """Make these rows of documents.csv."""
    corpus, rows, mixes, codes, _ = part
    tokens = np.diff(corpus.offsets[rows.start : rows.stop + 1])
    is_empty = model.is_blank(corpus, rows)
    leading = leaders(mixes, is_empty, names) | (codes or suggested(model, mixes, is_empty, names))
    columns = {
        "id": corpus.ids[rows],
        "excerpt": corpus.excerpts[rows] if corpus.excerpts else [""] * len(mixes),
        "tokens": tokens,
        "top_topic": leading.pop("top_topic"),
        **_topic_columns(mixes.round(_DECIMALS).view(_Shares)),
    }
    return with_metadata(columns, corpus, rows, carried, leading | statuses(model, corpus, rows))


def statuses(model: Model, corpus: Corpus, rows: slice) -> Columns:
    """Say of each text whether it is blank, no answer or answered."""
    if not (model.steps and model.steps.knows_no_answer and corpus.excerpts):
        return {}
    pairs = zip(corpus.is_answered[rows].tolist(), corpus.excerpts[rows], strict=True)
    return {
        STATUS: ["answered" if is_in else "no answer" if text else "blank" for is_in, text in pairs]
    }


def document_table(model: Model, parts: Iterable[Mixed], names: Sequence[str]) -> Iterator[Columns]:
    carried = None
    for part in parts:
        carried = list(part.corpus.metadata.columns) if carried is None else carried
        yield document_rows(model, part, carried, names)


def write_documents(
    path: str | os.PathLike[str], model: Model, parts: Iterable[Mixed], names: Sequence[str]
) -> None:
    n_rows = len(model.require_documents().corpus)
    with activity(f"Writing {Path(path).name}", "rows", n_rows):
        write_csv(path, document_table(model, parts, names))


def as_typed(cell: str) -> str:
    """Return the cell without the apostrophe that stops a spreadsheet from running it."""
    return cell[1:] if as_text(cell[1:]) == cell else cell


@activity("Renaming in the table of documents")
def rename_in_documents(path: Path, model: Model, names: Sequence[str]) -> None:
    """Put new names into a documents.csv whose model no longer holds the documents."""
    by_number = {str(topic): as_text(name) for topic, name in enumerate(names)}
    options: Any = {"dtype": str, "na_filter": False, "encoding": "utf-8-sig"}
    new_codes = {}  # a code that is a topic follows that topic's name
    if model.code_totals and model.sources.codes:
        before = pd.read_csv(path, usecols=["top_topic", "top_name"], **options).drop_duplicates()
        for topic, name in before[before["top_topic"] != ""].to_numpy():
            if int(topic) < len(model.sources.codes) and as_typed(name) not in model.code_names():
                new_codes[as_typed(name)] = names[int(topic)]

    def with_new_codes(cell: str) -> str:
        return as_text("; ".join(new_codes.get(code, code) for code in as_typed(cell).split("; ")))

    with replacing(path) as file:
        file.write(codecs.BOM_UTF8)
        with pd.read_csv(path, chunksize=10_000, **options) as parts:
            for number, part in enumerate(parts):
                own = part.columns.drop(STATUS, errors="ignore")
                if "unclear" in own[-5:] and "top_name" in part:
                    part["top_name"] = part["top_topic"].map(by_number)
                if own[-1] == "suggested" and model.labelled_topics():
                    mixes = part[[f"topic_{topic}" for topic in by_number]].to_numpy(float)
                    is_empty = part["top_topic"].to_numpy() == ""
                    part = part.assign(**suggested(model, mixes, is_empty, [*by_number.values()]))
                for column in ("suggested", "suggested_codes") if new_codes else ():
                    part[column] = part[column].map(with_new_codes)
                if not number:
                    file.write(part[:0].to_csv(index=False, lineterminator="\n").encode())
                # With this line ending, a cell that holds either of its characters is quoted.
                file.write(part.to_csv(index=False, header=False, lineterminator="\r\n").encode())


def write_topic_word(path: str | os.PathLike[str], model: Model) -> None:
    """Write a row for each word, since a spreadsheet has too few columns for a vocabulary."""

    def parts() -> Iterator[Columns]:
        for rows, piece in pieces(model.topic_word().T):
            yield {"word": model.vocabulary[rows], **_topic_columns(piece)}

    write_csv(path, parts())
