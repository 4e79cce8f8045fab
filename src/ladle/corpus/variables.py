"""Metadata as variables: categories, numbers and times."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.dates import BLANKS, as_dates, mapped
from ladle.errors import LadleError
from ladle.locales import Message, option, say
from ladle.readers.containers import from_arrow
from ladle.readers.formats.columns import find_column
from ladle.readers.intake import SOURCE
from ladle.text.cells import cell_text

Codes = NDArray[np.int64]  # -1 where a value is missing

MISSING_MARKS = {"NA", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}  # as programs write them
_CHINESE_UNITS = {"千": 1e3, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8}
_IN_CHINESE_UNITS = re.compile(rf"(\d+(?:\.\d+)?) ?([{''.join(_CHINESE_UNITS)}])\+?")
_NO_CLICKS = ("赞", "转发", "评论", "讚", "轉發", "評論")  # Weibo shows a button's name for 0
_ISSUE = re.compile(r"(\d{4}) ?年 ?第? ?S?\d{1,3} ?期")
_NUMBER = re.compile(r"[-+]?(?:\d[\d.,]*|[.,]\d+)(?:e[-+]?\d+)?", re.ASCII)
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+(?:[^\d{mark}]\d+)?") for mark in ",."
}
_RATING = re.compile(r"(?:(?:rated|rating|stars?):? ?)?(-?\d+(?:[.,]\d+)?)", re.ASCII)
_NUMERALS = ("one", "一", "two", "二", "three", "三", "four", "四", "five", "五")
_SPELLED_RATING = re.compile(f"({'|'.join(_NUMERALS)}) ?(?:stars?|[颗顆]?星[级級]?|分)")
MOST_EXAMINED = 200  # columns


class Variable(NamedTuple):
    """`values` are codes of `labels` for a category, years for a time; NaN where missing."""

    name: str
    kind: Literal["category", "number", "time"]
    values: NDArray[np.float64]
    labels: list[Any]


def column_of(
    corpus: Corpus, given: Any, what: Message, default_name: str = "group"
) -> "pd.Series[Any]":
    if isinstance(given, str):
        return corpus.metadata[
            find_column(given, list(corpus.metadata.columns), say("The metadata"))
        ]
    given = from_arrow(given)
    if np.ndim(given) != 1 or len(given) != len(corpus):
        raise LadleError(
            "{what} must name a metadata column, or hold a value for each of the {n_documents:,} "
            "documents.",
            what=what,
            n_documents=len(corpus),
        )
    return pd.Series(given, name=getattr(given, "name", None) or default_name).reset_index(
        drop=True
    )


def find_columns(typed: Sequence[str], corpus: Corpus) -> list[str]:
    """Split typed lists of columns at commas, unless a column's own name has them."""
    lists = ([text] if text in corpus.metadata else re.split("[,\uff0c]", text) for text in typed)
    return [name.strip() for names in lists for name in names if name.strip()]


def levels_of(column: "pd.Series[Any]") -> tuple[Codes, list[Any]]:
    if column.dtype.kind in "iufb" or isinstance(column.dtype, pd.CategoricalDtype):
        codes, found = pd.factorize(column, sort=True)
    else:
        texts = mapped(column, lambda value: cell_text(value).strip() or None)
        # Among codes such as EU and SA, NA is North America or Namibia.
        are_codes = all(
            re.fullmatch("[A-Z]{2}|APAC|EMEA|LATAM", text) for text in texts.dropna().unique()
        )
        missing = MISSING_MARKS - {"NA"} if are_codes else MISSING_MARKS
        codes, found = pd.factorize(texts.mask(texts.isin(missing)), sort=True)
        if (ranks := ranks_of(found.tolist())) is not None:
            order = np.argsort(ranks, kind="stable")
            codes, found = np.append(np.argsort(order), -1)[codes], found[order]
    return codes.astype(np.int64), found.tolist()


def sources_of(corpus: Corpus) -> Codes:
    """Number the texts that the documents came from. Only passages share a number."""
    if corpus.facts.split and SOURCE in corpus.metadata:
        return np.asarray(pd.factorize(corpus.metadata[SOURCE], use_na_sentinel=False)[0], np.int64)
    return np.arange(len(corpus))


def ranks_of(labels: list[Any]) -> list[float] | None:
    """Rank ratings such as 4, "4 stars", "4/5", 四星 or ★★★★☆. Marks such as n/a come last."""
    ranks = []
    for label in labels:
        text = unicodedata.normalize("NFKC", str(label)).strip().lower()
        if number := _RATING.match(text):
            ranks.append(float(number[1].replace(",", ".")))
        elif spelled := _SPELLED_RATING.fullmatch(text):
            ranks.append(_NUMERALS.index(spelled[1]) // 2)
        elif text and not text.strip("★☆⭐*\ufe0f "):
            ranks.append(sum(map(text.count, "★⭐*")))
        elif text in BLANKS:
            ranks.append(np.inf)
        else:
            return None
    return ranks


def as_numbers(column: "pd.Series[Any]") -> "pd.Series[float] | None":
    """Read numbers, also with decimal commas or marks such as n/a. None if it is not numbers."""
    if column.dtype.kind in "iuf":
        return column.astype(float).replace([np.inf, -np.inf], np.nan)
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    column, texts = column.map(str, "ignore"), {}  # a cell can hold a list
    for value in column.dropna().unique():
        text = unicodedata.normalize("NFKC", str(value)).replace("\u2212", "-").strip().lower()
        if text not in BLANKS:
            text = _in_digits(text)
            # A leading zero marks a code, such as 007.
            if not _NUMBER.fullmatch(text) or re.match(r"0\d", text):
                return None
            texts[value] = text
    if texts and all(value in _NO_CLICKS for value in texts):
        return None
    with_commas = [text for text in texts.values() if "," in text]
    are_thousands = all(map(_GROUPED[","].fullmatch, with_commas))
    if (
        with_commas
        and are_thousands
        and not any("." in t or t.count(",") > 1 for t in texts.values())
    ):
        raise LadleError(
            "The numbers in {name!r} are ambiguous: the comma in {example} could mark thousands "
            "or decimals. Write them without a comma.",
            name=column.name,
            example=with_commas[0],
        )
    marks = "," if are_thousands else "."

    def number(text: str) -> float:
        plain = text.replace(marks, "") if _GROUPED[marks].fullmatch(text) else text
        return float(plain.replace(",", "."))

    try:
        numbers = {value: number(text) for value, text in texts.items()}
    except ValueError:
        return None
    return as_numbers(column.map(numbers).astype(float)) if numbers else None


def _in_digits(text: str) -> str:
    """Write 1.2万 as 12000, and a journal's issue as its year, since it need not be a month."""
    if found := _IN_CHINESE_UNITS.fullmatch(text):
        return str(round(float(found[1]) * _CHINESE_UNITS[found[2]]))
    if found := _ISSUE.fullmatch(text.upper()):
        return found[1]
    return "0" if text in _NO_CLICKS else text


def is_years(column: "pd.Series[Any]") -> bool:
    known = column.dropna()
    return (
        column.dtype.kind in "iuf"
        and len(known) > 0
        and bool((known.between(1400, 2200) & (known % 1 == 0)).all())
    )


def times_of(
    column: "pd.Series[Any]", dayfirst: bool | None = None, insist: bool = False
) -> "pd.Series[Any] | None":
    """Return the column as dates, or as years, which are numbers. None if it holds neither.

    A Categorical holds categories, whatever they look like, unless the caller insists on times.
    """
    if isinstance(column.dtype, pd.CategoricalDtype):
        if not insist:
            return None
        column = column.astype(object).infer_objects()
    if (dates := as_dates(column, dayfirst)) is not None:
        return dates
    try:
        numbers = as_numbers(column)
    except LadleError:  # numbers with an unclear comma, which no year has
        return None
    return numbers if numbers is not None and is_years(numbers) else None


def variable_of(
    column: "pd.Series[Any]", dayfirst: bool | None = None, as_levels: bool = False
) -> Variable:
    name = str(column.name)
    if not as_levels and (times := times_of(column, dayfirst)) is not None:
        if times.dtype.kind == "M":
            times = times.dt.year + (times.dt.day_of_year - 1) / (365 + times.dt.is_leap_year)
        return Variable(name, "time", times.to_numpy(float, na_value=np.nan), [])
    if not as_levels and (numbers := as_numbers(column)) is not None:
        return Variable(name, "number", numbers.to_numpy(), [])
    codes, labels = levels_of(column)
    return Variable(name, "category", np.where(codes < 0, np.nan, codes), labels)


def weights_of(corpus: Corpus, given: Any) -> Variable:
    """Read survey weights, scaled to a mean of 1. They are NaN where missing or 0."""
    if given is None:
        return Variable("", "number", np.ones(len(corpus)), [])
    column = column_of(corpus, given, option("weights"), "weights")
    numbers = as_numbers(column.astype(int) if column.dtype == bool else column)
    if numbers is None or (numbers < 0).any() or not (numbers > 0).any():
        raise LadleError(
            "The weights in {name!r} must be numbers above 0, or else blank.", name=column.name
        )
    values = numbers.where(numbers > 0).to_numpy() / numbers.max()
    return Variable(str(column.name), "number", values / np.nanmean(values), [])


def leading_columns(corpus: Corpus) -> list[str]:
    """Return the columns that Ladle examines by default. A survey can have thousands more."""
    names = list(corpus.metadata.columns)
    return names[:MOST_EXAMINED] + [name for name in names[MOST_EXAMINED:] if name == SOURCE]
