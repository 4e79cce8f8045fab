"""The numbers and texts that the page shows."""

import hashlib
import warnings
from typing import Any

import numpy as np

from ladle.core.tallies import Floats
from ladle.errors import LadleWarning
from ladle.evaluate import likeness, verdict
from ladle.evaluate.diagnostics import diagnostics, shareable_history, shareable_summary, summary_of
from ladle.evaluate.effects import Question
from ladle.evaluate.recurrence import as_figure, level_of
from ladle.locales import Language, together
from ladle.model import Model
from ladle.report import coding, commands, groups, methods, prose, wording, words
from ladle.report.privacy import Disclosure

_N_NEAREST, _MOST_MAPPED = 4, 500


def of_topics(model: Model) -> dict[str, Any]:
    """What every view needs: the topics, and the verdict on them."""
    near = others, alike = likeness.nearest(model, _N_NEAREST)
    table, keywords = diagnostics(model, near), model.keyword_lists()
    topics = [
        {
            "name": row["name"],
            "isNamed": topic in model.names,
            "share": row["share"],
            "coherence": row["npmi"],
            "reliability": None if np.isnan(row["reliability"]) else row["reliability"],
            "figure": as_figure(row["reliability"]),
            "level": level_of(row["reliability"]),
            "nearest": list(zip(others[topic].tolist(), alike[topic].tolist(), strict=True)),
            "keywords": keywords.get(topic, []),
            "flags": prose.flags(row, model.n_topics, _keyword_share(model, topic)),
        }
        for topic, row in enumerate(table.to_dict("records"))
    ]
    grade, reasons = verdict.judged(model, table["reliability"].to_numpy())
    caution = [] if grade == "sound" else [verdict.GRADES[grade], reasons[0]]
    return {
        # Names typed on the page are kept under this key, so they stay with these very topics.
        "key": (key := _key(model)),
        "model": together([prose.identity(model, key, model.cached(summary_of)), *caution]),
        "topics": topics,
        "hasReliability": bool(table["reliability"].notna().any()),
        "verdict": {"grade": grade, "title": verdict.GRADES[grade], "reasons": reasons},
    }


def contents(
    model: Model,
    asked: Disclosure | None,
    question: Question,
    n_jobs: int | None,
    language: Language,
) -> dict[str, Any]:
    """All but the documents themselves. `asked` is None for a page that holds no documents."""
    documents = asked is not None
    summary = model.cached(summary_of) if documents else shareable_summary(model)
    history = model.history if documents else shareable_history(model)
    paragraph, repeat = (
        methods.paragraph(model, history, summary),
        commands.repeating(history, model.run, model.sources),
    )
    is_mapped = 1 < model.n_topics <= _MOST_MAPPED
    data: dict[str, Any] = of_topics(model) | {
        "language": language,
        "overview": methods.size_of(summary["documents"], summary["tokens"], summary["vocabulary"]),
        "words": words.contents(model, documents),
        "map": _map(np.vstack(list(likeness.cosines(model)))) if is_mapped else None,
        "groupings": [],
        "differences": [],
        "wordings": [],
        "trend": None,
        "documents": None,
        "coding": coding.contents(model, asked) if asked else None,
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
    if documents or question.by is not None:
        compared, shown = groups.contents(model, question, asked and asked.asked, n_jobs)
        worded, notes = wording.contents(model, shown)
        data |= compared | worded | {"notes": compared["notes"] + notes}
    if not documents and data["differences"] and data["differences"][0]["reference"] is not None:
        data["listedColumn"] = column = data["differences"][0]["by"]
        warnings.warn(
            f"This report leaves out the documents, but it lists every value of {column!r}. "
            "If those are private, don't compare by that column.",
            LadleWarning,
            stacklevel=2,
        )
    return data


def _key(model: Model) -> str:
    digest = hashlib.sha256()
    for part in model.counts.indptr, model.counts.indices, model.counts.data:
        digest.update(np.ascontiguousarray(part, np.float64).data)
    return digest.hexdigest()[:16]


def _keyword_share(model: Model, topic: int) -> float:
    """The keywords' share of the topic's tokens. It is 1 for an empty steered topic."""
    if not (words := list(model.keywords.by_topic.get(topic, ()))):
        return 0
    total = model.word_sums[:, topic].sum(dtype=np.float64)
    return float(model.word_sums[words, topic].sum(dtype=np.float64) / total) if total else 1


def _map(alike: Floats) -> list[list[float]]:
    """Points whose distances follow the topics' own, by stress majorisation."""
    wanted, n = np.sqrt(1 - alike), len(alike)
    centred = alike - alike.mean(axis=0) - alike.mean(axis=1, keepdims=True) + alike.mean()
    points = np.linalg.eigh(centred)[1][:, -2:] + np.random.default_rng(0).normal(0, 1e-3, (n, 2))
    for _ in range(min(200, 10_000_000 // n**2)):
        pulls = wanted / np.maximum(np.hypot(*(axis[:, None] - axis for axis in points.T)), 1e-9)
        np.fill_diagonal(pulls, 0)
        points = (pulls.sum(axis=1, keepdims=True) * points - pulls @ points) / n
    points -= points.min(axis=0)
    return list((points / np.maximum(points.max(axis=0), 1e-9)).round(4).tolist())
