"""The numbers and texts that the page shows."""

import hashlib
from typing import Any

import numpy as np

from ladle.evaluate.diagnostics import diagnostics, shareable_summary, summary_of
from ladle.evaluate.effects import Question
from ladle.evaluate.topics import best, similarities, top_rows
from ladle.model import Floats, Model
from ladle.report import groups, prose

_N_WORDS, _N_NEAREST, _N_TOP_DOCUMENTS, _N_IN_MIX = 15, 4, 8, 8
_MOST_DOCUMENTS, _DOCUMENT_BYTES = 25_000, 9_000_000
_MOST_MAPPED = 500


def contents(model: Model, documents: bool, question: Question) -> dict[str, Any]:
    documents = documents and model.documents is not None
    summary, table = (summary_of if documents else shareable_summary)(model), diagnostics(model)
    topic_word = model.topic_word()
    alike = similarities(topic_word, topic_word)
    frequencies = model.frequencies() / model.frequencies().sum()
    keywords = model.keyword_lists()
    topics = [
        {
            "name": row["name"],
            "share": row["share"],
            "coherence": row["npmi"],
            "support": None if np.isnan(row["support"]) else row["support"],
            "words": _words(model, topic_word[topic], frequencies),
            "nearest": [
                [other, round(alike[topic, other], 4)]
                for other in best(alike[topic], _N_NEAREST + 1).tolist()
                if other != topic
            ][:_N_NEAREST],
            "keywords": keywords.get(topic, []),
            "flags": prose.flags(row, model.n_topics, _keyword_share(model, topic)),
        }
        for topic, row in enumerate(table.to_dict("records"))
    ]
    data: dict[str, Any] = {
        # Names typed on the page are kept under this key, so they stay with these very topics.
        "key": hashlib.sha256(np.ascontiguousarray(model.word_sums, np.int64).data).hexdigest()[
            :16
        ],
        "overview": prose.overview(model, summary),
        "topics": topics,
        "starts": len(model.run.start_words) if table["support"].notna().any() else 0,
        "map": _map(alike) if 1 < model.n_topics <= _MOST_MAPPED else None,
        "groupings": [],
        "differences": [],
        "documents": None,
        "reading": prose.reading(summary),
        "notes": [],
        "trace": [[sweep, value / max(1, summary["tokens"])] for sweep, value in model.run.trace],
        "averagingFrom": model.run.averaging_from,
        "verdict": prose.verdict(model, summary),
        "methods": prose.methods(model, summary),
    }
    if documents and model.documents is not None:
        data["documents"] = _documents(model)
    # Asked for by name, differences are shown even without the documents: they quote none.
    if documents or question.by is not None:
        data |= groups.contents(model, question, every_column=documents)
    return data


def _keyword_share(model: Model, topic: int) -> float:
    """Of the topic's tokens. All of none, for a steered topic that has none."""
    if not (words := list(model.keywords.by_topic.get(topic, ()))):
        return 0
    total = model.word_sums[:, topic].sum(dtype=np.float64)
    return float(model.word_sums[words, topic].sum(dtype=np.float64) / total) if total else 1


def _words(model: Model, in_topic: Floats, in_corpus: Floats) -> list[list[Any]]:
    """Every word that the slider can bring to the top: word, p(w | topic), p(w)."""
    rarity = np.where(in_corpus > 0, -np.log(np.maximum(in_corpus, 1e-300)), -1e9)
    logs = np.log(in_topic)
    steps = 21 if model.n_topics <= _MOST_MAPPED else 3
    ranked = [best(logs + weight * rarity, _N_WORDS) for weight in np.linspace(0, 1, steps)]
    words = np.unique(ranked)
    words = words[in_corpus[words] > 0]
    return [
        [model.vocabulary[w], float(f"{in_topic[w]:.7g}"), float(f"{in_corpus[w]:.7g}")]
        for w in words
    ]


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


def _documents(model: Model) -> dict[str, Any]:
    """Each topic's top documents, and as many others, evenly spaced, as keep the page small."""
    documents = model.require_documents("a list of them")
    corpus, lengths = documents.corpus, np.diff(documents.corpus.offsets)
    excerpts = corpus.excerpts or [""] * len(corpus)
    tops = top_rows(model, max(1, min(_N_TOP_DOCUMENTS, 5000 // model.n_topics)))
    step = len(corpus) // 1000 + 1
    sample = zip(excerpts[::step], corpus.ids[::step], strict=True)
    size = 140 + np.mean(
        [len(f"{text}{id}".encode(errors="replace")) + 5 * text.count("<") for text, id in sample]
    )
    room = min(_MOST_DOCUMENTS, int(_DOCUMENT_BYTES / size))
    n_others = len(corpus) if len(corpus) <= room else max(0, room - tops.size)
    rows = np.union1d(tops, np.linspace(0, len(corpus) - 1, n_others).round().astype(np.int64))
    listed = []
    for part in np.array_split(rows, len(rows) // 1000 + 1):
        mixes = model.mixes(documents.sums[part], model.n_states)
        leading = np.argsort(-mixes, axis=1, kind="stable")[:, :_N_IN_MIX]
        shares = np.take_along_axis(mixes, leading, axis=1).round(4)
        for row, id, topics, values in zip(
            part, corpus.ids[part], leading.tolist(), shares.tolist(), strict=True
        ):
            mix = [
                x
                for n, pair in enumerate(zip(topics, values, strict=True))
                if not n or pair[1] >= 0.01
                for x in pair
            ]
            listed.append([str(id)[:300], excerpts[row], int(lengths[row]), mix])
    top_shares = [
        model.mixes(documents.sums[top], model.n_states)[:, k].round(4)
        for k, top in enumerate(tops)
    ]
    return {
        "total": len(corpus),
        "quoted": any(excerpts),
        "rows": listed,
        "top": [
            list(zip(np.searchsorted(rows, top).tolist(), shares.tolist(), strict=True))
            for top, shares in zip(tops, top_shares, strict=True)
        ],
    }
