"""The numbers and texts that the page shows."""

import hashlib
from typing import Any

import numpy as np

from ladle.core.tallies import Floats
from ladle.corpus.base import base_of
from ladle.corpus.variables import column_of
from ladle.errors import warn
from ladle.evaluate import columns, topic_similarity, verdict
from ladle.evaluate.reliability import as_figure, level_of
from ladle.evaluate.sharing import shareable_history, shareable_summary, summary_of
from ladle.evaluate.topic_table import nearest, sizes_of, topic_table
from ladle.locales import Language, option, together
from ladle.model import Model
from ladle.options.groups import Question
from ladle.report import commands, group_words, groups, methods, prose, themes, words
from ladle.report.privacy import Disclosure

_SHOWN = columns.NAME, columns.NPMI, columns.RELIABILITY, columns.CAUTIONS
_MOST_MAPPED = 500  # topics; more would cover one another


def of_topics(model: Model) -> dict[str, Any]:
    """Gather what every view needs: the topics, and the verdict on them."""
    table, keywords = topic_table(model, (*sizes_of(model), *_SHOWN)), model.keyword_lists()
    shares = model.shares().tolist()
    others, alike = model.cached(nearest)
    topics = [
        {
            "name": row["name"],
            "isNamed": topic in model.names,
            "share": shares[topic],
            "isCode": bool(np.isnan(row["share"])),
            "led": row.get(columns.N_LED.name),
            "description": label.description if (label := model.outline.label((topic,))) else "",
            "coherence": None if np.isnan(row["npmi"]) else row["npmi"],
            "reliability": None if np.isnan(row["reliability"]) else row["reliability"],
            "figure": as_figure(row["reliability"]),
            "level": level_of(row["reliability"]),
            "nearest": list(zip(others[topic].tolist(), alike[topic].tolist(), strict=True)),
            "keywords": keywords.get(topic, []),
            "flags": caution,
        }
        for topic, (row, caution) in enumerate(
            zip(table.frame().to_dict("records"), table.columns[columns.CAUTIONS], strict=True)
        )
    ]
    grade, reasons = verdict.judged(model)
    caution = [] if grade == "sound" else [verdict.GRADES[grade], reasons[0]]
    return {
        # Names typed on the page are kept under this key, so they stay with these very topics.
        "key": (key := key_of(model)),
        "model": together([prose.identity(model, key, model.cached(summary_of)), *caution]),
        "topics": topics,
        "hasReliability": model.run.other_fits is not None,
        "meanings": [*table.filled().meanings(), table.notes],
        "verdict": {"grade": grade, "title": verdict.GRADES[grade], "reasons": reasons},
    }


def contents(
    model: Model,
    asked: Disclosure | None,
    question: Question,
    n_jobs: int | None,
    language: Language,
) -> dict[str, Any]:
    """Gather all but the documents. `asked` is None for a page that holds none."""
    documents = asked is not None
    summary = model.cached(summary_of) if documents else shareable_summary(model)
    history = model.history if documents else shareable_history(model)
    paragraph, repeat = (
        methods.paragraph(model, history, summary),
        commands.repeating(model, history),
    )
    is_mapped = 1 < model.n_topics <= _MOST_MAPPED
    data: dict[str, Any] = of_topics(model) | {
        "language": language,
        "overview": together(
            [
                methods.size_of(summary["documents"], summary["tokens"], summary["vocabulary"]),
                base_of(summary),
            ]
        ),
        "words": words.contents(model, documents),
        "map": _map(np.vstack(list(topic_similarity.cosines(model)))) if is_mapped else None,
        "groupings": [],
        "differences": [],
        "wordings": [],
        "trend": None,
        "documents": None,
        "themes": themes.picture(model),
        "quotes": themes.quoted(model, asked) if asked else None,
        "reading": prose.reading(summary),
        "notes": [],
        "trace": [[sweep, value / max(1, summary["tokens"])] for sweep, value in model.run.trace],
        "averagingFrom": model.run.averaging_from,
        "run": verdict.state_of_run(model),
        "methods": paragraph,
        "references": methods.references(paragraph),
        "lists": methods.word_lists(history),
        "commands": repeat.lines,
        "commandNote": repeat.note,
    }
    # Asked for by name, differences are shown even without the documents.
    # Topics that bear the names of codes are not compared, since the codes themselves are.
    if (documents or question.by is not None) and not model.topics_named_as_codes():
        compared, shown = groups.contents(model, question, asked and asked.asked, n_jobs)
        worded, notes = group_words.contents(model, shown)
        data |= compared | worded | {"notes": compared["notes"] + notes}
    lists_values = model.has_codes or any(
        each["reference"] is not None for each in data["differences"]
    )
    if not documents and question.by is not None and lists_values:
        column = column_of(model.require_documents().corpus, question.by, option("by")).name
        data["listedColumn"] = column
        warn(
            "This report leaves out the documents, but it lists every value of {column!r}. If "
            "those are private, don't compare by that column.",
            column=column,
        )
    return data


def key_of(model: Model) -> str:
    """Return what tells these very topics from any others."""
    digest = hashlib.sha256()
    for part in model.counts.indptr, model.counts.indices, model.counts.data:
        digest.update(np.ascontiguousarray(part, np.float64).data)
    return digest.hexdigest()[:16]


def _map(cosines: Floats) -> list[list[float]]:
    """Place the topics in a unit square, at distances that follow their own. This is SMACOF."""
    wanted, n = np.sqrt(1 - (cosines + cosines.T) / 2), len(cosines)
    centred = cosines - cosines.mean(axis=0) - cosines.mean(axis=1)[:, None] + cosines.mean()
    # From the principal components, it needs few steps. Noise parts topics that are equal.
    points = np.linalg.eigh(centred)[1][:, -2:] + np.random.default_rng(0).normal(0, 1e-3, (n, 2))
    for _ in range(min(200, 10_000_000 // n**2)):
        distances = np.hypot(*(axis[:, None] - axis for axis in points.T))
        pulls = np.divide(wanted, distances, out=np.zeros((n, n)), where=distances > 0)
        points = (pulls.sum(axis=1)[:, None] * points - pulls @ points) / n
    points -= points.min(axis=0)
    return list((points / np.maximum(points.max(axis=0), 1e-9)).round(4).tolist())
