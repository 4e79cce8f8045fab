"""The sheets of a workbook to hand to a colleague."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from ladle.errors import LadleError
from ladle.evaluate import columns
from ladle.evaluate.clusters import clusters_for
from ladle.evaluate.comparisons import Comparison
from ladle.evaluate.further_tables import further_tables
from ladle.evaluate.groups import groups_in
from ladle.evaluate.prevalence import prevalence
from ladle.evaluate.regression import which_mixes
from ladle.evaluate.sharing import summary_of
from ladle.evaluate.tables import Column, Table
from ladle.evaluate.topic_table import LISTING, topic_table
from ladle.evaluate.topics import names, top_rows, top_words
from ladle.evaluate.verdict import judged
from ladle.locales import Language, Message, say, verbatim
from ladle.model.fitted import Model
from ladle.report import commands, groups, methods, prose
from ladle.storage import tables
from ladle.storage.sheets import MOST_COLUMNS, Columns, Sheet

_N_WORDS = 30  # for each topic, as many as people read to name it
_N_DOCUMENTS = 10  # for each topic, as on the page
_MEASURES = columns.NPMI, columns.EXCLUSIVITY, columns.RELIABILITY
_OF_DOCUMENTS = (
    *(columns.TOPIC, columns.NAME, columns.RANK, columns.ID, columns.OWN_SHARE, columns.TEXT),
    *(columns.TOKENS, columns.TOP_TOPIC, columns.TOP_NAME, columns.TOP_SHARE, columns.UNCLEAR),
    columns.SUGGESTED,
)


class Sheets:
    """Renders tables as sheets.

    Programs read workbooks by their English names. So unless the language `is_asked` for, the
    cells and the sheets keep those names, and the translations are only displayed.
    """

    def __init__(self, language: Language = "en", is_asked: bool = False) -> None:
        self.language, self._translates = language, is_asked and language != "en"
        self.meanings: dict[str, Message] = {}  # of the columns so far

    def of(self, parts: Table | Iterable[Table]) -> Sheet:
        """Make one sheet from a table, or from parts that all have the first one's columns."""
        rest = iter([parts] if isinstance(parts, Table) else parts)
        first = next(rest)
        named = {column.sheet_name or column.name: column for column in first.columns}
        self.meanings |= {name: column.meaning for name, column in named.items() if column.meaning}
        headings = {name: column.heading.text(self.language) for name, column in named.items()}
        if self.language == "en":  # only `share` doesn't say what it is a share of
            headings = {name: headings[name].lower() for name in named.keys() & {"share"}}
        title = first.title.text(self.language if self._translates else "en")
        return Sheet(
            "Prevalence" if title == "Shares by group" else title,
            (dict(zip(named, part.columns.values(), strict=True)) for part in chain([first], rest)),
            {name for name, column in named.items() if column.kind == "share"},
            {name: column.width for name, column in named.items() if column.width},
            headings=headings,
            keeps_names=not self._translates,
        )


def of_model(model: Model, sheets: Sheets) -> Iterator[Sheet]:
    """Yield a model's sheets. Without documents, it has only topics, words and methods."""
    if model.documents is not None and model.n_topics > MOST_COLUMNS:
        raise LadleError(
            "Excel takes {most_columns:,} columns, and each of the {n_topics:,} topics needs one. "
            "Export to csv instead.",
            most_columns=MOST_COLUMNS,
            n_topics=model.n_topics,
        )
    measures = topic_table(model, _MEASURES).filled().columns
    rounded = {column: np.round(values, 4) for column, values in measures.items()}
    yield sheets.of(Table(say("Topics"), _listing(model) | rounded))
    yield sheets.of(_words(model))
    notes = []
    if model.documents is not None:
        corpus, further = model.documents.corpus, further_tables(model)
        yield sheets.of(_top_documents(model))
        yield sheets.of(_documents(model, tables.mixes_of(model)))
        shown, left_out = groups.chosen(model, asked=list(corpus.metadata))
        yield sheets.of(_prevalence(model, shown))
        yield from map(sheets.of, further)
        counted = say(
            "In Prevalence, nothing is held equal, so a gap between groups may come from "
            "something else. {counted}",
            counted=which_mixes(model, int(model.is_placed.sum())),
        )
        notes = [*left_out, prose.texts_kept(corpus), counted, *(table.notes for table in further)]
    sheet = sheets.of(_methods(model, list(filter(None, notes)), sheets))
    yield sheet._replace(widths={"item": 22, "text": 130}, wrapped={"text"})


def of_new_documents(
    model: Model, parts: Iterable[tables.Mixed], sheets: Sheets
) -> Iterator[Sheet]:
    """Yield their mixes, and then each topic's totals. Read each sheet before the next."""
    sums, n_led = np.zeros(model.n_topics), np.zeros(model.n_topics, np.int64)

    def counted() -> Iterator[tables.Mixed]:
        for part in parts:
            mixes = part.mixes[~model.is_blank(part.corpus, part.rows)]
            sums[:] += mixes.sum(axis=0)
            n_led[:] += np.bincount(mixes.argmax(axis=1), minlength=model.n_topics)
            yield part

    yield sheets.of(_documents(model, counted()))
    listing, n_placed = _listing(model), n_led.sum()
    totals = {
        columns.TOPIC: listing[columns.TOPIC],
        columns.NAME: listing[columns.NAME],
        columns.MEAN_SHARE: sums / (n_placed or np.nan),
        columns.N_LED: n_led,
        columns.N_DOCUMENTS: np.full(model.n_topics, n_placed),
        columns.WORDS: listing[columns.WORDS],
    }
    yield sheets.of(Table(say("Topics"), totals))


def _listing(model: Model) -> dict[Column, Any]:
    listing = dict(topic_table(model, LISTING).columns)
    return listing | {columns.WORDS: list(map(", ".join, listing[columns.WORDS]))}


def _ranked(model: Model, n_each: int) -> Columns:
    topics = np.arange(model.n_topics).repeat(n_each)
    ranks = np.tile(np.arange(1, n_each + 1), model.n_topics)
    return {"topic": topics, "name": np.array(names(model), object)[topics], "rank": ranks}


def _words(model: Model) -> Table:
    top = top_words(model, _N_WORDS)
    values = _ranked(model, top.shape[1]) | {
        "word": model.vocabulary[top.ravel()],
        "probability": model.probabilities(top).ravel(),
    }
    return Table.of(say("Top words"), values, [*_OF_DOCUMENTS, columns.WORD, columns.PROBABILITY])


def _top_documents(model: Model) -> Table:
    corpus, top = model.require_documents().corpus, top_rows(model, _N_DOCUMENTS)
    rows, values = top.ravel(), _ranked(model, top.shape[1])
    values |= {
        "id": corpus.ids[rows],
        columns.OWN_SHARE.name: model.shares_in(rows, values["topic"]),
        "text": corpus.texts_at(rows),
    }
    known = [column for column in _OF_DOCUMENTS if column.name in values]
    values = tables.with_metadata(values, corpus, rows, list(corpus.metadata.columns))
    return Table.of(say("Top documents"), values, known)


def _documents(model: Model, parts: Iterable[tables.Mixed]) -> Iterator[Table]:
    called, carried = names(model), None
    titles = [f"{topic} · {name}" for topic, name in enumerate(called)]
    shares = [Column(title, verbatim(title), kind="share") for title in titles]
    for corpus, rows, mixes in parts:
        carried = list(corpus.metadata.columns) if carried is None else carried
        is_empty = model.is_blank(corpus, rows)
        values = {
            "id": corpus.ids[rows],
            "text": corpus.texts_at(range(rows.start, rows.stop)),
            "tokens": np.diff(corpus.offsets[rows.start : rows.stop + 1]),
            **tables.leaders(mixes, is_empty, called),
            **tables.suggested(model, mixes, is_empty, called),
            **dict(zip(titles, mixes.T.round(9), strict=True)),
        }
        known = [column for column in (*_OF_DOCUMENTS, *shares) if column.name in values]
        yield Table.of(say("Documents"), tables.with_metadata(values, corpus, rows, carried), known)


def _prevalence(model: Model, shown: Iterable[Comparison]) -> Iterator[Table]:
    """Yield the shares of all documents together, and then by each column that the page shows."""
    called, rows = np.array(names(model), object), range(len(model.is_placed))
    whole = groups_in(model, pd.Series("(all)", rows, "category", "(all)"))
    for comparison in [Comparison(whole, clusters_for(model, "auto")), *shown]:
        _, *shares = prevalence(model, comparison).table().columns.items()
        by, topics = comparison.groups, dict(shares)[columns.TOPIC]
        named = {
            columns.BY: [by.title] * len(topics),
            columns.GROUP: np.array(by.shown_labels, object).repeat(model.n_topics),
            columns.TOPIC: topics,
            columns.NAME: called[topics],
        }
        units = {columns.UNITS: [comparison.clusters.units] * len(topics)}
        yield Table(say("Shares by group"), named | dict(shares) | units)


def _methods(model: Model, notes: list[Message], sheets: Sheets) -> Table:
    paragraph = methods.paragraph(model, model.history, summary_of(model))
    repeat, language = commands.repeating(model.history, model.run, model.sources), sheets.language
    rows: list[tuple[str, str]] = [("Methods", paragraph), ("Verdict", judged(model).described())]
    if language != "en":
        rows.insert(0, (say("Methods").text(language), paragraph.text(language)))
    rows += [(title, ", ".join(words)) for title, words in methods.word_lists(model.history)]
    rows += [("To repeat it", line) for line in [*repeat.lines, repeat.note] if line]
    rows += [*(("Note", note) for note in notes), *sheets.meanings.items()]
    rows += [("Reference", reference) for reference in methods.references(paragraph)]
    items, texts = ([verbatim(cell).text() for cell in cells] for cells in zip(*rows, strict=True))
    return Table(say("Methods"), {Column("item", say("Item")): items, columns.TEXT: texts})
