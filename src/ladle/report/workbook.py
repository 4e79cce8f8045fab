"""The sheets of a workbook to hand to a colleague."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from ladle.errors import LadleError
from ladle.evaluate import prevalence
from ladle.evaluate.clusters import clusters_for
from ladle.evaluate.diagnostics import diagnostics, summary_of
from ladle.evaluate.groups import groups_in
from ladle.evaluate.regression import which_mixes
from ladle.evaluate.topics import names, top_rows, top_words, topic_table
from ladle.evaluate.verdict import verdict
from ladle.locales import Language, say
from ladle.model import Model
from ladle.report import commands, groups, methods, prose
from ladle.storage import tables
from ladle.storage.sheets import MOST_COLUMNS, Columns, Sheet

_N_WORDS, _N_DOCUMENTS = 30, 10
# `share` alone is of all tokens, so the other two kinds of share have headings of their own.
OWN_SHARE, MEAN_SHARE = "share of this document", "mean share of a document"
_WIDTHS = {"name": 32, "top_name": 32, "words": 80, "text": 80, "word": 20, "group": 24}


def sheets(model: Model, language: Language) -> Iterator[Sheet]:
    """A model without documents has only its topics, their words and the methods."""
    if model.documents is not None and model.n_topics > MOST_COLUMNS:
        raise LadleError(
            f"Excel takes {MOST_COLUMNS:,} columns, and each of the {model.n_topics:,} topics "
            "needs one. Export to csv instead."
        )
    yield _topics(model)
    yield _words(model)
    notes = []
    if model.documents is not None:
        yield _top_documents(model)
        yield _documents(model, tables.mixes_of(model))
        shown, left_out = groups.chosen(model, asked=list(model.documents.corpus.metadata))
        counted = which_mixes(model, int(model.is_placed.sum()))
        notes = [note.en for note in [*left_out, prose.texts_kept(model.documents.corpus)]]
        notes.append(f"In Prevalence, {counted.en}")
        yield _prevalence(model, shown)
    yield _methods(model, list(filter(None, notes)), language)


def of_new_documents(model: Model, parts: Iterable[tables.Mixed]) -> Iterator[Sheet]:
    """Their mixes, and then each topic's totals among them. Read each sheet before the next."""
    sums, n_led = np.zeros(model.n_topics), np.zeros(model.n_topics, np.int64)

    def counted() -> Iterator[tables.Mixed]:
        for part in parts:
            mixes = part.mixes[~model.is_blank(part.corpus, part.rows)]
            sums[:] += mixes.sum(axis=0)
            n_led[:] += np.bincount(mixes.argmax(axis=1), minlength=model.n_topics)
            yield part

    yield _documents(model, counted())
    table, n_placed = _named_topics(model).drop(columns="share"), n_led.sum()
    table.insert(2, MEAN_SHARE, sums / n_placed if n_placed else np.nan)
    table.insert(3, "documents led", n_led)
    table.insert(4, "documents", n_placed)
    yield Sheet("Topics", [tables.columns_of(table)], {MEAN_SHARE}, _WIDTHS)


def _named_topics(model: Model) -> pd.DataFrame:
    table = topic_table(model)
    return table.assign(words=table["words"].map(", ".join))


def _topics(model: Model) -> Sheet:
    measures = diagnostics(model)[["npmi", "exclusivity", "support", "reliability"]]
    measures = measures.dropna(axis=1, how="all").round(4).rename(columns={"npmi": "coherence"})
    columns = tables.columns_of(_named_topics(model).join(measures))
    return Sheet("Topics", [columns], {"share", "exclusivity", "support"}, _WIDTHS)


def _ranked(model: Model, n_each: int) -> Columns:
    topics = np.arange(model.n_topics).repeat(n_each)
    ranks = np.tile(np.arange(1, n_each + 1), model.n_topics)
    return {"topic": topics, "name": np.array(names(model), object)[topics], "rank": ranks}


def _words(model: Model) -> Sheet:
    top = top_words(model, _N_WORDS)
    columns = _ranked(model, top.shape[1]) | {
        "word": model.vocabulary[top.ravel()],
        "probability": model.probabilities(top).ravel(),
    }
    return Sheet("Top words", [columns], {"probability"}, _WIDTHS)


def _top_documents(model: Model) -> Sheet:
    held = model.require_documents("a workbook")
    corpus, top = held.corpus, top_rows(model, _N_DOCUMENTS)
    rows, columns = top.ravel(), _ranked(model, top.shape[1])
    columns |= {
        "id": corpus.ids[rows],
        OWN_SHARE: model.shares_in(rows, columns["topic"]),
        "text": corpus.texts_at(rows),
    }
    columns = tables.with_metadata(columns, corpus, rows, list(corpus.metadata.columns))
    return Sheet("Top documents", [columns], {OWN_SHARE}, _WIDTHS)


def _documents(model: Model, parts: Iterable[tables.Mixed]) -> Sheet:
    called = names(model)
    titles = [f"{topic} · {name}" for topic, name in enumerate(called)]

    def table() -> Iterator[Columns]:
        carried = None
        for corpus, rows, mixes in parts:
            carried = list(corpus.metadata.columns) if carried is None else carried
            tokens = np.diff(corpus.offsets[rows.start : rows.stop + 1])
            is_empty = model.is_blank(corpus, rows)
            columns = {
                "id": corpus.ids[rows],
                "text": corpus.texts_at(range(rows.start, rows.stop)),
                "tokens": tokens,
                **tables.leaders(mixes, is_empty, called),
                **tables.suggested(model, mixes, is_empty, called),
                **dict(zip(titles, mixes.T.round(9), strict=True)),
            }
            yield tables.with_metadata(columns, corpus, rows, carried)

    return Sheet("Documents", table(), {"top_share", *titles}, _WIDTHS)


def _prevalence(model: Model, shown: Iterable[groups.Shown]) -> Sheet:
    """All documents together, and then each grouping that the page would show."""
    corpus, called = model.require_documents("a workbook").corpus, np.array(names(model), object)
    whole = groups_in(model, pd.Series("(all)", range(len(corpus)), "category", "(all)"))

    def table() -> Iterator[Columns]:
        for by, clusters in [groups.Shown(whole, clusters_for(model, "auto")), *shown]:
            shares = prevalence.shares_by(model, by.codes, clusters)
            codes, topics = np.divmod(np.arange(shares.mean.size), model.n_topics)
            yield {
                "by": [by.title.en] * len(codes),
                "group": np.array(by.shown_labels, object)[codes],
                "topic": topics,
                "name": called[topics],
                MEAN_SHARE: shares.mean.ravel(),
                "low": shares.low.ravel(),
                "high": shares.high.ravel(),
                "documents": shares.documents[codes],
                "independent units": [clusters.units] * len(codes),
            }

    return Sheet("Prevalence", table(), {MEAN_SHARE, "low", "high"}, _WIDTHS)


def _methods(model: Model, notes: list[str], language: Language) -> Sheet:
    summary = summary_of(model)
    paragraph, repeat = (
        methods.paragraph(model, model.history, summary),
        commands.repeating(model.history, model.run, model.sources),
    )
    rows = [] if language == "en" else [(say("Methods").text(language), paragraph.text(language))]
    rows.append(("Methods", paragraph.en))
    rows.append(("Verdict", str(verdict(model))))
    rows += [(title.en, ", ".join(words)) for title, words in methods.word_lists(model.history)]
    rows += [("To repeat it", line) for line in [*repeat.lines, repeat.note.en] if line]
    rows += [("Note", note) for note in notes]
    rows += _COLUMNS.items()
    rows += [("Reference", reference) for reference in methods.references(paragraph)]
    columns = dict(zip(("item", "text"), zip(*rows, strict=True), strict=True))
    return Sheet("Methods", [columns], widths={"item": 22, "text": 130}, wrapped={"text"})


_COLUMNS = {
    "share": "The topic's part of all tokens, which are the words that the model kept.",
    OWN_SHARE: "The topic's part of one document's tokens.",
    MEAN_SHARE: "The mean of that over a group's documents. Each counts alike, however long it "
    "is, so a topic of short texts has more here than in share. It is not the part of the "
    "documents that speak of the topic.",
    "coherence": "NPMI, from -1 to 1. Above 0, the ten top words share documents more often than "
    "by chance.",
    "exclusivity": "How much of its top words' probability the topic has to itself.",
    "support": "The share of the search's independent starts that found the topic.",
    "reliability": "From 0 to 1, how well the topic comes back under another seed. Under 0.5 is "
    "low, and from 0.7 high.",
    "probability": "The word's part of the topic's tokens.",
    "unclear": "The second topic has at least 80% of the first one's share, or the document has "
    "no words.",
    "suggested": "The likeliest of the topics that have a code or keywords.",
    "low, high": "A 95% interval for the group's mean. Nothing is held equal, so a gap between "
    "groups may come from something else.",
}
