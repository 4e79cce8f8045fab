"""What goes into a Word file: the tables, figures, quotations and methods of a paper."""

from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from ladle.errors import LadleError, missing_extra
from ladle.evaluate import verdict
from ladle.evaluate.diagnostics import summary_of
from ladle.evaluate.recurrence import reliability
from ladle.evaluate.topics import names, rows_to_quote, top_words
from ladle.locales import Language, Sentence, joined, say, together
from ladle.model import Model
from ladle.report import evolution, groups, methods, privacy
from ladle.report.privacy import Disclosure
from ladle.report.word_file import WordFile
from ladle.studies.evolution import Timeline
from ladle.text.cells import cell_text

_MOST_TOPICS, _N_WORDS, _N_QUOTED, _MOST_GROUPINGS = 500, 10, 2, 3


def _figures() -> ModuleType:
    try:
        from ladle.plot import paper
    except ImportError:
        raise missing_extra("A Word file's figure", "plot") from None
    return paper


def write(model: Model, path: Path, language: Language, show: Any) -> None:
    if model.n_topics > _MOST_TOPICS:
        raise LadleError(f"A Word file takes up to {_MOST_TOPICS} topics. Export to xlsx instead.")
    file = WordFile(say("A model of {n} topics", n=model.n_topics), language)
    grade, reasons = verdict.judged(model, reliability(model))
    file.paragraph(together([verdict.GRADES[grade], *reasons]))
    file.heading(say("Topics"))
    _topic_table(file, model, say("Topics, with their likeliest words and probabilities"))
    if model.documents is not None or show:
        asked = privacy.asked_for(model, show)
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


def _topic_table(file: WordFile, model: Model, caption: Sentence) -> None:
    top = top_words(model, _N_WORDS)
    words = [
        joined(map("{} ({:.3f})".format, model.vocabulary[own], probabilities), say(", "))
        for own, probabilities in zip(top, model.probabilities(top), strict=True)
    ]
    rows = zip(
        range(len(top)), names(model), map("{:.1%}".format, model.shares()), words, strict=True
    )
    headings = say("No."), say("Name"), say("Share"), say("Words")
    file.table(caption, [headings, *rows], (8, 22, 10, 60))


def _shares(file: WordFile, model: Model, asked: Disclosure, language: Language) -> None:
    shown = [each.groups for each in groups.chosen(model, asked=asked.columns)[0][:_MOST_GROUPINGS]]
    if shown:
        file.heading(say("Where and when"))
    for by in shown:
        figures, title = _figures(), by.title
        drawings = [(figures.lines_of, figures.MOST_LINES)] if by.positions else []
        for draw, most in [*drawings, (figures.cells_of, figures.MOST_ROWS)]:
            caption = say("The topics' mean shares, by {by}", by=title)
            if model.n_topics > most:
                caption = say(
                    "The mean shares of the {n} largest topics, by {by}", n=most, by=title
                )
            file.figure(draw(model, by, language), caption)


def _quotations(file: WordFile, model: Model, asked: Disclosure) -> None:
    corpus = model.require_documents("quoting them").corpus
    if not corpus.excerpts:
        return
    file.heading(say("Top documents"))
    if not asked.shows_ids:
        file.paragraph(asked.note_on_ids())
    for topic, (name, rows) in enumerate(
        zip(names(model), rows_to_quote(model, _N_QUOTED), strict=True)
    ):
        file.heading(f"{topic} · {name}", 2)
        ids, shares = asked.ids_at(corpus, rows), model.mixes(rows)[:, topic]
        for row, id, share in zip(rows, ids, shares, strict=True):
            cells = corpus.metadata[asked.columns].astype(object).iloc[row].dropna().map(cell_text)
            quoted = say(
                "“{text}” (document {id}, share {share:.0%})",
                text=corpus.excerpts[row],
                id=" · ".join([id, *(f"{name}: {cell}" for name, cell in cells.items() if cell)]),
                share=share,
            )
            file.paragraph(quoted, "Quote")


def _methods(file: WordFile, paragraph: Sentence) -> None:
    file.heading(say("Methods"))
    file.paragraph(paragraph)
    file.heading(say("References"))
    for reference in methods.references(paragraph):
        file.paragraph(reference)
