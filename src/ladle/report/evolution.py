"""The page that shows how topics change, and its sentences. It needs no script."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ladle.evaluate.changes import LINKED_FROM
from ladle.evaluate.clusters import units_of
from ladle.evaluate.topics import names, top_words
from ladle.locales import NOTHING, Language, Message, listed, say, together
from ladle.model import Model
from ladle.report import methods as of_one_fit
from ladle.report import pages, privacy, themes
from ladle.storage.atomic import replacing
from ladle.studies import diagram
from ladle.studies.evolution import N_REFITS, SUPPORTED_FROM, Timeline, doubt_about

_N_WORDS = 15  # of each topic of each period
EVENT_HEADINGS = say("Between"), say("Event"), say("Before"), say("After"), say("Support")


class EventRow(NamedTuple):
    between: str
    name: Message
    before: list[tuple[int, int, str]]  # each topic's period, number and name
    after: list[tuple[int, int, str]]
    support: str


def event_rows(timeline: Timeline) -> list[EventRow]:
    called, rows = [names(model) for model in timeline.models], []
    for row in timeline.events.to_dict("records"):
        period = timeline.labels.index(row["period"])
        before, after = (
            [(n, topic, called[n][topic]) for topic in row[side]]
            for n, side in enumerate(("topics", "next_topics"), period)
        )
        between = f"{row['period']} → {row['next_period']}"
        support = f"{round(row['support'] * N_REFITS)}/{N_REFITS}"
        rows.append(EventRow(between, diagram.EVENTS[row["event"]], before, after, support))
    return rows


def outcome(timeline: Timeline) -> Message:
    passed = say("Changes that pass the checks: {n}.", n=len(timeline.events))
    if timeline.events.empty:
        passed = say("No birth, end, split or merge passes the checks.")
    rejected = say(
        "Changes that the links suggest, but that may be the luck of a seed or a sample: {n}.",
        n=timeline.n_rejected,
    )
    return together([passed, rejected if timeline.n_rejected else NOTHING])


def cautions(timeline: Timeline) -> Iterator[Message]:
    if timeline.n_left_out:
        yield say("{n:,} documents are in no period, and were left out.", n=timeline.n_left_out)
    for label, model in zip(timeline.labels, timeline.models, strict=True):
        if doubt := doubt_about(label, model):
            yield doubt


def methods(timeline: Timeline) -> Message:
    sizes = [
        say(
            "{period} ({n_documents:,} documents, {n_topics} topics)",
            period=label,
            n_documents=len(model.require_documents().corpus),
            n_topics=model.n_topics,
        )
        for label, model in zip(timeline.labels, timeline.models, strict=True)
    ]
    chosen = say("Each period's number of topics was chosen by held-out perplexity.")
    first = timeline.models[0]
    whole = replace(first.history.stages[0], documents=timeline.reading["documents"])
    return together(
        [
            *of_one_fit.reading(first, whole, timeline.reading),
            say(
                "We divided the documents by {by} into {periods}. On one vocabulary, we fitted "
                "each period with {lda} by {gibbs} in Ladle {version}, with seed {seed}.",
                by=timeline.by,
                periods=listed(sizes),
                lda=of_one_fit.LDA_CITED,
                gibbs=of_one_fit.GIBBS_CITED,
                version=first.history.stages[0].version,
                seed=first.settings.seed,
            ),
            chosen if timeline.has_chosen_topics else NOTHING,
            say(
                "Topics of neighbouring periods were linked where the cosine of their distinctive "
                "words was at least {threshold}. Each period was refitted {n_refits} times, each "
                "time without another fifth of the {units}. A birth or an end counts only if the "
                "topic's own words met under a quarter as often in the other period's held-out "
                "documents. A split or a merge counts only if its topics were under half as "
                "separate there. This had to hold in at least {n_supporting} refits, and at p < "
                "0.05 with Bonferroni's correction.",
                threshold=LINKED_FROM,
                n_refits=N_REFITS,
                units=units_of(timeline.cluster),
                n_supporting=round(SUPPORTED_FROM * N_REFITS),
            ),
        ]
    )


def _topics(model: Model, quotes: bool) -> Iterator[dict[str, Any]]:
    top = top_words(model, _N_WORDS)
    quoted = themes.quoted(model, privacy.asked_for(model, ())) if quotes else None
    for topic, probabilities in enumerate(model.probabilities(top)):
        yield {
            "share": model.shares()[topic],
            "words": list(zip(model.vocabulary[top[topic]], probabilities, strict=True)),
            "documents": quoted[topic] if quoted else [],
        }


def write(timeline: Timeline, path: Path, documents: bool, language: Language) -> None:
    described = methods(timeline)
    html = pages.rendered(
        "report/evolution.html",
        language,
        labels=timeline.labels,
        sizes=[len(model.require_documents().corpus) for model in timeline.models],
        drawing=diagram.diagram(timeline),
        diagram=diagram,
        topics=[list(_topics(model, documents)) for model in timeline.models],
        called=[names(model) for model in timeline.models],
        links=timeline.links.to_dict("records"),
        outcome=outcome(timeline),
        cautions=list(cautions(timeline)),
        headings=EVENT_HEADINGS,
        events=event_rows(timeline),
        n_refits=N_REFITS,
        methods=described,
        references=of_one_fit.references(described),
    )
    with replacing(path) as file:
        file.write(html.encode(errors="replace"))
