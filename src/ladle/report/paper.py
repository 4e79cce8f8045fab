"""What goes into a Word file: the tables, figures, quotations and methods of a paper."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ladle.corpus.base import base_of
from ladle.errors import LadleError, missing_extra
from ladle.evaluate import columns, verdict
from ladle.evaluate.sharing import summary_of
from ladle.evaluate.tables import Table
from ladle.evaluate.topic_table import narrowed, sizes_of, topic_table
from ladle.evaluate.topics import names
from ladle.locales import Language, Message, say, together
from ladle.model import Model
from ladle.options.groups import Question
from ladle.outline import quotes
from ladle.outline.themes import caption, for_readers, level_of, theme_table
from ladle.report import codes, evolution, groups, methods, privacy
from ladle.report.further_tables import further_tables
from ladle.report.privacy import Disclosure
from ladle.report.themes import has_picture
from ladle.report.word_file import WordFile
from ladle.studies.evolution import Timeline
from ladle.text.cells import cell_text

_MOST_TOPICS = 500  # Word grows slow with a longer table
_MOST_GROUPINGS = 3  # columns whose shares are drawn
_GROUPS_ACROSS = 5  # in a table that fits a page
_NUMBER_WIDTH = 16  # characters, enough for the longest word of a heading
_MOST_WIDTH = 60  # characters, so that the words leave room for the numbers


def _figures() -> ModuleType:
    try:
        from ladle.drawing import paper
    except ImportError:
        raise missing_extra("plot") from None
    return paper


def write(model: Model, path: Path, language: Language, show: Any) -> None:
    if model.n_topics > _MOST_TOPICS:
        raise LadleError(
            "A Word file takes up to {most_topics} topics. Export to xlsx instead.",
            most_topics=_MOST_TOPICS,
        )
    title = (
        say("How many said it")
        if model.has_codes
        else say("A model of {n} topics", n=model.n_topics)
    )
    file, asked = (
        WordFile(title, language),
        privacy.asked_for(model, show) if model.documents or show else None,
    )
    if not model.has_codes and (base := base_of(summary_of(model))):
        file.paragraph(base)
    if model.has_codes:
        _counts(file, model, asked, language)
        file.heading(say("Topics"))
    file.paragraph(verdict.judged(model).described())
    if has_picture(model):
        _themes(file, model, language)
    if not model.has_codes:
        file.heading(say("Topics"))
    _topic_table(file, model, say("Topics, with their likeliest words and probabilities"))
    if asked:
        for table in further_tables(model):
            _table(file, table)
        if not model.topics_named_as_codes():
            _shares(file, model, asked, language)
        _quotations(file, model, asked)
    _methods(file, methods.paragraph(model, model.history, summary_of(model)))
    file.save(path)


def write_evolution(timeline: Timeline, path: Path, language: Language) -> None:
    file = WordFile(say("How the topics change"), language)
    file.paragraph(together([evolution.outcome(timeline), *evolution.cautions(timeline)]))
    file.figure(_figures().sankey_of(timeline, language), say("Topics, linked between periods"))
    if events := evolution.event_rows(timeline):
        rows = [
            [e.between, e.name, *(_topics(side) for side in (e.before, e.after)), e.support]
            for e in events
        ]
        file.table(say("Events"), [evolution.EVENT_HEADINGS, *rows], (16, 10, 31, 31, 12))
    for label, model in zip(timeline.labels, timeline.models, strict=True):
        _topic_table(file, model, say("The topics of {period}", period=label))
    _methods(file, evolution.methods(timeline))
    file.save(path)


def _topics(side: Iterable[tuple[int, int, str]]) -> str:
    return "\n".join(f"{topic} · {name}" for _, topic, name in side)


def _topic_table(file: WordFile, model: Model, caption: Message) -> None:
    shown = (
        columns.TOPIC,
        columns.NAME,
        *sizes_of(model),
        columns.RELIABILITY,
        columns.WEIGHTED_WORDS,
    )
    _table(file, narrowed(topic_table(model, shown), model).filled()._replace(title=caption))


def _table(file: WordFile, table: Table) -> None:
    widths = [min(column.width or _NUMBER_WIDTH, _MOST_WIDTH) for column in table.columns]
    rows: list[Sequence[str]] = [[column.heading for column in table.columns], *table.rows()]
    file.table(table.title, rows, [100 * width // sum(widths) for width in widths])
    file.paragraph(together([*table.meanings(), table.notes]), "Caption")


def _counts(file: WordFile, model: Model, asked: Disclosure | None, language: Language) -> None:
    totals = codes.totals(model)
    _table(file, totals)
    if "share" in (frame := totals.frame()):
        caption = say("The share of texts that have each code")
        file.figure(_figures().bars_of(frame, language), caption)
    offered = (
        [each.groups for each in groups.chosen(model, asked=asked.columns)[0]] if asked else []
    )
    for table, _ in codes.breakdowns(model, offered[:_MOST_GROUPINGS], Question()):
        first, *rest = table.columns.items()
        for start in range(0, len(rest), _GROUPS_ACROSS):
            _table(
                file, table._replace(columns=dict([first, *rest[start : start + _GROUPS_ACROSS]]))
            )


def _shares(file: WordFile, model: Model, asked: Disclosure, language: Language) -> None:
    shown = groups.chosen(model, asked=asked.columns)[0][:_MOST_GROUPINGS]
    if shown:
        file.heading(say("Where and when"))
    for comparison in shown:
        figures, title = _figures(), comparison.groups.title
        drawings = [(figures.lines_of, figures.MOST_LINES)] if comparison.groups.positions else []
        for draw, most in [*drawings, (figures.cells_of, figures.MOST_ROWS)]:
            caption = say("The topics' mean shares, by {by}", by=title)
            if model.n_topics > most:
                caption = say(
                    "The mean shares of the {n} largest topics, by {by}", n=most, by=title
                )
            file.figure(draw(model, comparison, language), caption)


def _themes(file: WordFile, model: Model, language: Language) -> None:
    file.heading(say("Themes"))
    title = together([say("The themes and their topics."), caption(model)])
    if level_of(model) <= _figures().MOST_ROWS:
        file.figure(_figures().themes_of(model, None, language), title)
    _table(file, for_readers(theme_table(model), model))


def _quotations(file: WordFile, model: Model, asked: Disclosure) -> None:
    corpus, of_topics = model.require_documents().corpus, quotes.of_all_topics(model)
    if not any(of_topics):
        return
    file.heading(say("Quotes"))
    if not asked.shows_ids:
        file.paragraph(asked.note_on_ids())
    for topic, (name, own) in enumerate(zip(names(model), of_topics, strict=True)):
        file.heading(f"{topic} · {name}", 2)
        if (label := model.outline.label((topic,))) and label.description:
            file.paragraph(label.description)
        ids = asked.ids_at(corpus, np.array([quote.row for quote in own], np.int64))
        for (row, text), id in zip(own, ids, strict=True):
            cells = corpus.metadata[asked.columns].astype(object).iloc[row].dropna().map(cell_text)
            quoted = say(
                "“{text}” (document {id})",
                text=" ".join(text.split()),
                id=" · ".join([id, *(f"{name}: {cell}" for name, cell in cells.items() if cell)]),
            )
            file.paragraph(quoted, "Quote")


def _methods(file: WordFile, paragraph: Message) -> None:
    file.heading(say("Methods"))
    file.paragraph(paragraph)
    file.heading(say("References"))
    for reference in methods.references(paragraph):
        file.paragraph(reference)
