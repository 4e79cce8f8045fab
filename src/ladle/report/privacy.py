"""What a page or a Word file says about each document. Such a file is made to be passed on.

It shows a title, a date, the columns that it compares by, and those that the user asks for. Any
other column stays out, whatever it holds. The tests here only decide what is not shown unasked
among those few, and whether ids are.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.dates import AmbiguousDatesError
from ladle.corpus.variables import leading_columns, sources_of, times_of
from ladle.evaluate.groups import Groups
from ladle.locales import NOTHING, Message, say, together
from ladle.model import Model
from ladle.readers.formats.columns import find_column
from ladle.readers.formats.text_column import plain
from ladle.readers.intake import SOURCE
from ladle.text.cells import cell_text
from ladle.text.characters import HAN

TITLES = ("title", "article title", "headline", "subject", "标题", "標題", "题名", "题目", "篇名")
_TIMES = re.compile("date|year|time|日期|年份|时间|時間", re.IGNORECASE)
_PERSON = (
    "respondent|participant|subject|patient|customer|client|user|reviewer|recipient|employee|"
    "student|interviewee|member|worker|contact|sender"
)
# Headings are matched in lower case, with a space between their words.
_PERSONAL_HEADING = re.compile(
    r"^name$"
    rf"|\b(?:first|last|full|given|family|sur|fore|nick|screen|display|your|{_PERSON}) ?name\b"
    r"|\b(?:e ?mail|phone|telephone|mobile) ?(?:address|number|no)?$"
    r"|\b(?:address|ip|ipaddress|latitude|longitude|post ?code|postal code|zip ?code|dob|ssn)\b"
    r"|\bbirth ?(?:date|day)\b|\bdate of birth\b|\bpassport\b|\bprolific pid\b"
    r"|\b(?:patient|student|employee|worker|nhs|national) ?(?:id|number|no)\b"
    r"|姓名|名字|昵称|暱稱|用[户戶]名|邮箱|郵箱|电话|電話|手机号|手機號|地址|住址|身[份分][证證]"
    r"|[学學工][号號]|出生日期|生日|微信[号號]|[经經纬緯]度"
)
_PEOPLE_HEADING = re.compile(rf"^(?:{_PERSON})s?$|受访者|受訪者|患者|用户|用戶|客户|客戶")
_CONTACT = re.compile(
    r"[^\s@]@[^\s@]+\.\w"  # an e-mail address
    r"|^(?:\d{1,3}\.){3}\d{1,3}$|^(?:[0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}$"  # an IP address
    r"|^\+\d[\d ()-]{7,}$|^\(?0?\d{3,4}\)?[ -]\d{3}[ -]\d{4}$|^(?:1[3-9]|07)\d{9}$"  # a telephone
    r"|^\d{17}[\dx]$",  # a Chinese identity card
    re.IGNORECASE,
)
_NAME_PART = r"[^\W\d_a-z](?:[^\W\d_]|['’-])*\.?"
_NAME = re.compile(rf"{_NAME_PART}(?:(?:, | |_){_NAME_PART}){{1,3}}|[{HAN}]{{2,3}}")
_PASSAGE = re.compile(r"#\d+$")
_AROUND_STEM = re.compile(r"^.*/|\.[a-z]{2,4}$")  # a file's folder and ending
_MOST_ON_SCREEN = 30  # columns
_N_EXAMINED = 2000  # cells of a column
_LEAST_TEXTS = 2  # for each group on average, or its label may stand for one person


class Disclosure(NamedTuple):
    columns: list[str]  # of the metadata; a title first
    asked: list[str]  # those of them that the user asked for
    shows_ids: bool

    def ids_at(self, corpus: Corpus, rows: NDArray[np.int64]) -> list[str]:
        if self.shows_ids:
            return list(map(str, corpus.ids[rows]))
        return [f"#{row + 1}" for row in rows.tolist()]

    def note(self, corpus: Corpus) -> Message:
        """Say what is left out, and how to get it."""
        n_left_out = len(set(corpus.metadata) - {SOURCE, *self.columns})
        columns = say(
            "Columns of metadata that are left out: {n:,}. {option[show='COLUMN']} adds one.",
            n=n_left_out,
        )
        return together([columns if n_left_out else NOTHING, self.note_on_ids()])

    def note_on_ids(self) -> Message:
        if self.shows_ids:
            return NOTHING
        return say(
            "The ids may identify people, so a document is called by its place: #1 is the first. "
            "{option[show='id']} shows them."
        )


def for_own_screen(corpus: Corpus) -> Disclosure:
    """Disclose as much as fits, since the user who brought the file is the only reader."""
    return Disclosure(_in_order(corpus.metadata.columns)[:_MOST_ON_SCREEN], [], True)


def asked_for(model: Model, show: Any) -> Disclosure:
    """Disclose only the columns that `show` names. "id", or its column, shows the ids."""
    corpus = model.require_documents().corpus
    typed = [show] if isinstance(show, str) else list(map(str, show or ()))
    headings = [stage.source.get("id") for stage in model.history.stages if stage.source]
    id_names = {plain(name) for name in ["id", *headings] if name}
    columns = list(corpus.metadata.columns)
    id_names -= set(map(plain, columns))
    names = [name for name in typed if plain(name) not in id_names]
    asked = list(dict.fromkeys(find_column(name, columns, say("The metadata")) for name in names))
    shows_ids = len(names) < len(typed) or not _are_personal_ids(corpus.ids, filter(None, headings))
    return Disclosure(asked, asked, shows_ids)


def with_usual_columns(asked: Disclosure, corpus: Corpus, compared: Iterable[str]) -> Disclosure:
    """Also disclose a title, a date, and the columns that the file compares by."""
    names = leading_columns(corpus)
    titles = (name for name in names if name.lower() in TITLES)
    dates = (name for name in names if _TIMES.search(name) and _is_time(corpus.metadata[name]))
    usual = [
        next((name for name in some if not is_personal(corpus.metadata[name])), None)
        for some in (titles, dates)
    ]
    shown = dict.fromkeys([*asked.asked, *usual, *compared])
    return asked._replace(columns=_in_order(name for name in shown if name in corpus.metadata))


def _in_order(names: Iterable[Any]) -> list[str]:
    """Sort columns: a title first, then times, then the rest as they come."""
    return sorted(map(str, names), key=lambda n: (n.lower() not in TITLES, not _TIMES.search(n)))


def _is_time(column: "pd.Series[Any]") -> bool:
    try:
        return times_of(column) is not None
    except AmbiguousDatesError:
        return True


def may_identify(groups: Groups, corpus: Corpus) -> bool:
    """Tell whether a chart of these groups may list people."""
    is_known = (groups.codes >= 0) & (groups.codes < len(groups.known))
    n_texts = len(np.unique(sources_of(corpus)[is_known]))
    has_own_labels = groups.positions is None and n_texts < _LEAST_TEXTS * len(groups.known)
    return has_own_labels or is_personal(groups.column)


def is_personal(column: "pd.Series[Any]") -> bool:
    """Tell by its heading or values whether a column names people, or ways to reach them."""
    heading, values = _words_of(str(column.name)), _some_values(column)
    are_people = _PEOPLE_HEADING.search(heading) and _are_names(values)
    return bool(are_people or _PERSONAL_HEADING.search(heading) or _are_contacts(values))


def _are_personal_ids(ids: "pd.Index[Any]", headings: Iterable[str]) -> bool:
    values = [_PASSAGE.sub("", value) for value in _some_values(ids.to_series())]
    stems = [_AROUND_STEM.sub("", value) for value in values]
    is_called_so = any(_PERSONAL_HEADING.search(_words_of(heading)) for heading in headings)
    return is_called_so or _are_contacts(values) or _are_names(stems)


def _words_of(heading: str) -> str:
    """Split a heading into words: RecipientLastName is "recipient last name"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", heading)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _some_values(column: "pd.Series[Any]") -> list[str]:
    filled = column[column.notna() & ~column.astype(object).isin([""])]
    cells = filled.iloc[:: len(filled) // _N_EXAMINED + 1]
    return list(dict.fromkeys(cell_text(cell).strip()[:200] for cell in cells))


def _are_contacts(values: Sequence[str]) -> bool:
    return 10 * sum(bool(_CONTACT.search(value)) for value in values) > len(values)


def _are_names(values: Sequence[str]) -> bool:
    return 2 * sum(bool(_NAME.fullmatch(value)) for value in values) > len(values)
