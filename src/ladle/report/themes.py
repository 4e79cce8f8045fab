"""The picture of the themes, the sheets of themes and quotes, and their part of the methods."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from ladle.core.tree import MOST_TOPICS_IN_TREE, Group
from ladle.evaluate import columns
from ladle.evaluate.reliability import as_figure, level_of
from ladle.evaluate.tables import Table
from ladle.evaluate.topics import names
from ladle.locales import NOTHING, Message, listed, say
from ladle.model import Model
from ladle.model.coarser import typed_name
from ladle.outline import quotes, themes
from ladle.report.privacy import Disclosure

_FEWEST_TOPICS = 4  # fewer need no themes
_MOST_ON_SLIDER = 20  # themes, unless the default level has more


def has_picture(model: Model) -> bool:
    """Tell whether the outputs show themes. With codes they don't, as those are what is counted."""
    return (
        _FEWEST_TOPICS <= model.n_topics <= MOST_TOPICS_IN_TREE
        and not (model.finer or model.has_codes or model.sources.codes or model.run.is_searching)
        and bool(model.documents or model.checks)
    )


def picture(model: Model) -> dict[str, Any] | None:
    """Gather the themes of each level that the slider offers."""
    if not has_picture(model):
        return None
    model, level = themes.with_tree(model), themes.level_of(model)
    levels = range(min(2, level), min(model.n_topics, max(_MOST_ON_SLIDER, level)) + 1)
    return {
        "level": level,
        "total": themes.n_answered(model),
        "levels": {str(n): list(_themes(model, themes.themes_at(model, n))) for n in levels},
        "caption": themes.caption(model),
    }


def _themes(model: Model, groups: list[Group]) -> Iterator[dict[str, Any]]:
    measures = themes.n_led(model, groups), themes.reliability(model, groups)
    for group, n_led, reliability in zip(groups, *measures, strict=True):
        label, is_typed = model.outline.label(group), bool(model.outline.label(group, ["typed"]))
        yield {
            "topics": list(group),
            # A theme of one topic follows that topic's name, which the reader may type over.
            "name": themes.name_of(model, group) if len(group) > 1 or is_typed else None,
            "description": label.description if label else "",
            "fitsPoorly": bool(label and label.fits_poorly and not typed_name(model, group)),
            "led": n_led,
            "figure": None if np.isnan(reliability) else as_figure(reliability),
            "level": level_of(reliability),
        }


def quoted(model: Model, shown: Disclosure) -> list[list[tuple[str, str]]]:
    """Return each topic's quotes, with the ids that may be shown."""
    corpus, found = model.require_documents().corpus, []
    for own in quotes.of_all_topics(model):
        ids = shown.ids_at(corpus, np.array([quote.row for quote in own], np.int64))
        found.append([(id, quote.text) for id, quote in zip(ids, own, strict=True)])
    return found


def sheets(model: Model) -> Iterator[Table]:
    if has_picture(model):
        table = themes.theme_table(model).filled()
        cells = {c: list(map(c.shown, table.columns[c])) for c in (columns.MEMBERS, columns.WORDS)}
        yield table._replace(columns={**table.columns, **cells})
    rows = [(k, *quote) for k, own in enumerate(quotes.of_all_topics(model)) for quote in own]
    if rows:
        topics, places, texts = map(list, zip(*rows, strict=True))
        found = {
            columns.TOPIC: topics,
            columns.NAME: np.array(names(model), object)[topics],
            columns.ID: model.require_documents().corpus.ids[places],
            columns.QUOTE: texts,
        }
        yield Table(say("Quotes"), found)


def methods(model: Model) -> Iterator[Message]:
    stored, outline = model.finest, model.finest.outline
    if model.finer or has_picture(model):
        has_vectors = stored.sources.has_vectors and (stored.documents or outline.tree)
        yield say(
            "The {n_topics} topics were grouped into {n_themes} themes by agglomerative "
            "clustering, with the cosines of the words that they share{vectors}.",
            n_topics=stored.n_topics,
            n_themes=themes.level_of(model),
            vectors=say(" and of their texts' mean vectors") if has_vectors else NOTHING,
        )
    if outline.n_moves:
        yield say("We moved topics between themes ourselves (n = {n}).", n=outline.n_moves)
    if model.finer:
        yield say("The results are those of the themes, each the sum of its topics.")
    groups: list[Group] = [(topic,) for topic in range(stored.n_topics)]
    groups += themes.themes_at(model) if model.finer or has_picture(model) else []
    sources = Counter(_source(stored, group) for group in dict.fromkeys(groups))
    counted = (say("{source} (n = {n})", source=source, n=n) for source, n in sources.items())
    yield say("Names came from {sources}.", sources=listed(counted))


def _source(model: Model, group: Group) -> Message:
    label = model.outline.label(group)
    if typed_name(model, group):
        return say("us")
    if label is None:
        return say("the top words")
    if label.source == "phrases":
        return say("phrases that are typical of the texts")
    return say(
        "{author}, which was shown top words, quotes and the neighbours' names",
        author=say("the language model {name}", name=label.author)
        if label.author
        else say("a language model"),
    )
