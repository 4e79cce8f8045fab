"""The sheets of a workbook to hand to a colleague."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any

import numpy as np
import pandas as pd

from ladle.core.tallies import Floats
from ladle.counting import counts
from ladle.counting.tables import largest_first, table_of
from ladle.errors import LadleError
from ladle.evaluate import columns
from ladle.evaluate.clusters import clusters_for
from ladle.evaluate.comparisons import Comparison
from ladle.evaluate.groups import groups_in
from ladle.evaluate.prevalence import prevalence
from ladle.evaluate.regression import which_mixes
from ladle.evaluate.sharing import summary_of
from ladle.evaluate.tables import Column, Table
from ladle.evaluate.topic_table import sizes_of, topic_table
from ladle.evaluate.topics import names, top_rows, top_words
from ladle.evaluate.verdict import judged
from ladle.locales import Language, Message, say, verbatim
from ladle.model.fitted import Model
from ladle.operations import coding
from ladle.operations.inference import Reader
from ladle.options.groups import Question
from ladle.report import codes, commands, groups, methods, privacy, prose, themes
from ladle.report.further_tables import further_tables
from ladle.storage import tables
from ladle.storage.excel import MOST_COLUMNS
from ladle.storage.sheets import Columns, Sheet

_N_WORDS = 30  # for each topic, as many as people read to name it
_N_DOCUMENTS = 10  # for each topic, as on the page
_MEASURES = columns.NPMI, columns.EXCLUSIVITY, columns.RELIABILITY
_OF_DOCUMENTS = (
    *(columns.TOPIC, columns.NAME, columns.RANK, columns.ID, columns.OWN_SHARE, columns.TEXT),
    *(columns.TOKENS, columns.TOP_TOPIC, columns.TOP_NAME, columns.TOP_SHARE, columns.UNCLEAR),
    *(columns.SUGGESTED, columns.SUGGESTED_CODES, columns.CODE_PROBABILITIES, columns.IS_CODED),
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
    shown, left_out = (
        groups.chosen(model, asked=list(model.documents.corpus.metadata))
        if model.documents
        else ([], [])
    )
    notes = []
    if model.has_codes:
        for table in _counts(model, shown):
            yield sheets.of(table)
            notes.append(table.notes)
    measures = topic_table(model, (*_MEASURES, *sizes_of(model)[1:])).filled().columns
    rounded = {column: np.round(values, 4) for column, values in measures.items()}
    yield sheets.of(Table(say("Topics"), _listing(model) | rounded))
    yield sheets.of(_words(model))
    if model.documents is not None:
        corpus, further = model.documents.corpus, further_tables(model)
        yield sheets.of(_top_documents(model))
        yield sheets.of(_documents(model, Reader(model).own_parts()))
        yield sheets.of(_prevalence(model, shown))
        if model.has_codes:
            further += [
                *codes.texts_to_read(model, privacy.for_own_screen(corpus)),
                *_own_work(model),
            ]
        yield from map(sheets.of, further)
        counted = say(
            "In Prevalence, nothing is held equal, so a gap between groups may come from "
            "something else. {counted}",
            counted=which_mixes(model, int(model.is_placed.sum())),
        )
        notes += [*left_out, prose.texts_kept(corpus), counted, *(table.notes for table in further)]
    yield from map(sheets.of, themes.sheets(model))
    sheet = sheets.of(_methods(model, list(filter(None, notes)), sheets))
    yield sheet._replace(widths={"item": 22, "text": 130}, wrapped={"text"})


def _counts(model: Model, shown: Sequence[Comparison]) -> Iterator[Table]:
    yield table_of(largest_first(counts.overall(model)))
    parts = [
        table_of(
            largest_first(
                counts.count(model, Question(each.groups.column, period=each.groups.period))
            )
        )
        for each in shown
    ]
    if parts:
        by = [
            each.groups.title
            for each, part in zip(shown, parts, strict=True)
            for _ in part.columns[columns.CODE]
        ]
        joined = {
            c: np.concatenate(
                [
                    np.asarray(part.columns[c], object if c == columns.GROUP else None)
                    for part in parts
                ]
            )
            for c in parts[0].columns
        }
        yield Table(say("Counts by group"), {columns.BY: by} | joined, parts[0].notes)


def _own_work(model: Model) -> Iterator[Table]:
    codebook = coding.codebook_of(model)
    yield Table.of(say("Coded texts"), coding.coded_texts(model), [columns.ID, columns.TEXT])
    yield Table(
        say("Codebook"), {columns.CODE: [*codebook], columns.DESCRIPTION: [*codebook.values()]}
    )


def of_new_documents(
    model: Model, parts: Iterable[tables.Mixed], sheets: Sheets
) -> Iterator[Sheet]:
    """Yield their mixes, and then each topic's totals. Read each sheet before the next."""
    sums, n_led = np.zeros(model.n_topics), np.zeros(model.n_topics, np.int64)
    probabilities: list[Floats] = []  # of any codes

    def counted() -> Iterator[tables.Mixed]:
        for part in parts:
            mixes = part.mixes[~model.is_blank(part.corpus, part.rows)]
            sums[:] += mixes.sum(axis=0)
            n_led[:] += np.bincount(mixes.argmax(axis=1), minlength=model.n_topics)
            probabilities.extend([] if part.probabilities is None else [part.probabilities])
            yield part

    yield sheets.of(_documents(model, counted()))
    if sum(map(len, probabilities)):
        totals = table_of(
            largest_first(counts.of_probabilities(model, np.vstack(probabilities)))
        ).filled()
        yield sheets.of(totals)
        yield _notes_on(totals, sheets)
    listing, n_placed = _listing(model), n_led.sum()
    of_topics = {
        columns.TOPIC: listing[columns.TOPIC],
        columns.NAME: listing[columns.NAME],
        columns.MEAN_SHARE: np.where(
            np.isnan(listing[sizes_of(model)[0]]), np.nan, sums / (n_placed or np.nan)
        ),
        columns.N_LED: n_led,
        columns.N_DOCUMENTS: np.full(model.n_topics, n_placed),
        columns.WORDS: listing[columns.WORDS],
    }
    yield sheets.of(Table(say("Topics"), of_topics))


def _notes_on(table: Table, sheets: Sheets) -> Sheet:
    texts = [table.notes.text(language) for language in dict.fromkeys([sheets.language, "en"])]
    return sheets.of(Table(say("Notes"), {columns.TEXT: texts}))._replace(
        widths={"text": 130}, wrapped={"text"}
    )


def _listing(model: Model) -> dict[Column, Any]:
    listing = dict(
        topic_table(model, (columns.TOPIC, columns.NAME, sizes_of(model)[0], columns.WORDS)).columns
    )
    return listing | {
        column: list(map(", ".join, lists))
        for column, lists in listing.items()
        if column.name.startswith(columns.WORDS.name)
    }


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
    for corpus, rows, mixes, of_codes, _ in parts:
        carried = list(corpus.metadata.columns) if carried is None else carried
        is_empty = model.is_blank(corpus, rows)
        values = {
            "id": corpus.ids[rows],
            "text": corpus.texts_at(range(rows.start, rows.stop)),
            "tokens": np.diff(corpus.offsets[rows.start : rows.stop + 1]),
            **tables.leaders(mixes, is_empty, called),
            **(of_codes or tables.suggested(model, mixes, is_empty, called)),
            **dict(zip(titles, mixes.T.round(9), strict=True)),
            **tables.statuses(model, corpus, rows),
        }
        known = [column for column in (*_OF_DOCUMENTS, *shares) if column.name in values]
        yield Table.of(say("Documents"), tables.with_metadata(values, corpus, rows, carried), known)


def _prevalence(model: Model, shown: Iterable[Comparison]) -> Iterator[Table]:
    """Yield the shares of all documents together, and then by each column that the page shows."""
    called, rows = np.array(names(model), object), range(len(model.is_placed))
    whole = groups_in(model.is_placed, pd.Series("(all)", rows, "category", "(all)"))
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
        is_shown = ~np.isin(topics, model.topics_named_as_codes())
        cells = (named | dict(shares) | units).items()
        yield Table(say("Shares by group"), {c: list(compress(own, is_shown)) for c, own in cells})


def _methods(model: Model, notes: list[Message], sheets: Sheets) -> Table:
    paragraph = methods.paragraph(model, model.history, summary_of(model))
    repeat, language = commands.repeating(model, model.history), sheets.language
    rows: list[tuple[str, str]] = [("Methods", paragraph), ("Verdict", judged(model).described())]
    if language != "en":
        rows.insert(0, (say("Methods").text(language), paragraph.text(language)))
    rows += [(title, ", ".join(words)) for title, words in methods.word_lists(model.history)]
    rows += [("To repeat it", line) for line in [*repeat.lines, repeat.note] if line]
    rows += [*(("Note", note) for note in notes), *sheets.meanings.items()]
    rows += [("Reference", reference) for reference in methods.references(paragraph)]
    items, texts = ([verbatim(cell).text() for cell in cells] for cells in zip(*rows, strict=True))
    return Table(say("Methods"), {Column("item", say("Item")): items, columns.TEXT: texts})
