"""Word-intrusion and topic-intrusion tasks (Chang et al. 2009), and the scores of people's answers.

The tasks follow from the model alone, so the page needn't hold the key.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import scipy

from ladle.core.random_keys import random_key
from ladle.errors import LadleError, warn
from ladle.evaluate.topics import top_words
from ladle.locales import NOTHING, Message, say, together
from ladle.model import Model

MOST_TOPICS = 100  # of a model with more, the largest are tested
_N_SHOWN = 5  # words of a topic beside the intruder, as in Chang et al.
_N_RANKED = 20  # top words of other topics, from which intruders come
_N_IN_A_TOPIC = 8  # words that stand for a topic, as in Chang et al.
_LEAST_SHARE = 0.15  # of a topic that a document is said to have
_LONGEST_TEXT = 600


class Task(NamedTuple):
    kind: Literal["word", "topic"]
    topic: int  # that it tests
    options: list[str]
    intruder: int  # a place in `options`
    text: str = ""


def tasks_of(model: Model) -> list[Task]:
    if model.n_topics < 2 or len(model.vocabulary) <= _N_SHOWN:
        raise LadleError("A quiz needs at least two topics, and more than five words.")
    tested = np.sort(np.argsort(-model.shares(), kind="stable")[:MOST_TOPICS]).tolist()
    tasks = []
    for kind, make in ("word", _word_tasks), ("topic", _topic_tasks):
        random = np.random.default_rng(random_key(model.settings.seed, f"{kind} quiz") % 2**64)
        made = list(make(model, tested, random))
        tasks += [made[place] for place in random.permutation(len(made))]
    if not tasks:
        raise LadleError("These topics share all their top words, so no word can be an intruder.")
    return tasks


def name_of(tasks: Sequence[Task]) -> str:
    """Return a name that tells this quiz from others, by what its page shows."""
    shown = [(task.options, task.text) for task in tasks]
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:12]


def _shuffled(own: list[str], intruder: str, random: np.random.Generator) -> tuple[list[str], int]:
    order = random.permutation(len(own) + 1).tolist()
    return [[*own, intruder][place] for place in order], order.index(len(own))


def _word_tasks(model: Model, tested: list[int], random: np.random.Generator) -> Iterator[Task]:
    """Yield tasks whose intruder is rare in the topic, common in another, and used once."""
    top = top_words(model, _N_RANKED)
    unused = np.setdiff1d(top[:, _N_SHOWN:], top[tested, :_N_SHOWN])
    highest = np.zeros(len(model.vocabulary))
    np.maximum.at(highest, top, model.probabilities(top))
    for topic in tested:
        counts = model.counts[[topic]].toarray()[0] + model.eta.of(slice(None))
        ratios = counts[unused] / model.masses[topic] / highest[unused]
        # Among the tenth that it has least, or else any that it has half as often as another.
        limit = min(0.5, np.quantile(ratios, 0.1)) if len(ratios) else 0
        if len(candidates := unused[ratios <= limit]):
            intruder = random.choice(candidates)
            unused = unused[unused != intruder]
            own = model.vocabulary[top[topic, :_N_SHOWN]].tolist()
            yield Task("word", topic, *_shuffled(own, model.vocabulary[intruder], random))


def _topic_tasks(model: Model, tested: list[int], random: np.random.Generator) -> Iterator[Task]:
    """Yield a document of each topic, with its main topics and one that it lacks."""
    if model.documents is None or not model.documents.corpus.excerpts or model.n_topics < 3:
        return
    corpus, leaders = model.documents.corpus, []
    for rows, mixes in model.mixes_in_pieces():
        is_mixed = np.sum(mixes >= _LEAST_SHARE, axis=1) > 1
        has_words = corpus.offsets[:-1][rows] < corpus.offsets[1:][rows]
        leaders.append(np.where(is_mixed & has_words, mixes.argmax(axis=1), -1))
    leader_of = np.concatenate(leaders)
    shown = [" · ".join(model.vocabulary[words]) for words in top_words(model, _N_IN_A_TOPIC)]
    for topic in (topic for topic in tested if topic in leader_of):
        row = int(random.choice(np.flatnonzero(leader_of == topic)))
        (mix,), (text,) = model.mixes(slice(row, row + 1)), corpus.texts_at([row])
        ranked = np.argsort(-mix, kind="stable")
        own = [k for k in ranked[:3] if mix[k] >= _LEAST_SHARE]
        if lacking := [k for k in ranked[len(ranked) // 2 :] if mix[k] < _LEAST_SHARE / 3]:
            options = _shuffled([shown[k] for k in own], shown[random.choice(lacking)], random)
            text = " ".join(text.split())
            yield Task(
                "topic",
                topic,
                *options,
                text[:_LONGEST_TEXT] + ("…" if len(text) > _LONGEST_TEXT else ""),
            )


@dataclass(frozen=True)
class QuizScores:
    """`table` has a row for each topic and kind of task, and `overall` one for each kind.

    `precision` is the share of answers that found the intruder, with a 95% Wilson interval from
    `low` to `high`. `p_value` tests it against guessing. `kappa` is the agreement between raters,
    from 0 for guessing to 1. `sentence` is for a methods section, in English and in the corpus's
    language.
    """

    table: pd.DataFrame
    overall: pd.DataFrame
    n_raters: int
    sentence: str

    def __str__(self) -> str:
        return self.sentence


def scored(
    tasks: Sequence[Task], raters: Sequence[Mapping[int, int]], names: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Score the answers by topic and overall. A rater's map each task's place to an option."""
    answers = [[rater[place] for rater in raters if place in rater] for place in range(len(tasks))]
    answered = [(task, given) for task, given in zip(tasks, answers, strict=True) if given]
    if not answered:
        raise LadleError("These files hold no answers.")
    if n_skipped := len(tasks) * len(raters) - sum(map(len, answers)):
        warn(
            "{n_skipped:,} answers are missing. Those tasks are left out for that rater.",
            n_skipped=n_skipped,
        )
    by_topic = pd.DataFrame(
        {"task": task.kind, "topic": task.topic, "name": names[task.topic]}
        | _scores([(task, given)])
        for task, given in sorted(
            answered, key=lambda pair: (pair[0].kind != "word", pair[0].topic)
        )
    )
    overall = pd.DataFrame(
        {"task": kind} | _scores([pair for pair in answered if pair[0].kind == kind])
        for kind in by_topic["task"].unique()
    )
    return by_topic.drop(columns="kappa"), overall


def _scores(answered: Sequence[tuple[Task, list[int]]]) -> dict[str, object]:
    chances = [1 / len(task.options) for task, given in answered for _ in given]
    n_right = sum(given.count(task.intruder) for task, given in answered)
    low, high = scipy.stats.binomtest(n_right, len(chances)).proportion_ci(method="wilson")
    # Options stand in a random order, so two raters who guess agree once in so many options.
    pairs = np.array(
        [
            (a == b, 1 / len(task.options))
            for task, given in answered
            for a, b in combinations(given, 2)
        ]
    )
    agree, by_chance = pairs.mean(axis=0) if len(pairs) else (np.nan, 0)
    return {
        "answers": len(chances),
        "precision": n_right / len(chances),
        "low": float(low),
        "high": float(high),
        "chance": float(np.mean(chances)),
        # As a lower tail of the wrong answers, which stays precise when it is tiny.
        "p_value": float(
            scipy.stats.poisson_binom(1 - np.array(chances)).cdf(len(chances) - n_right)
        ),
        "kappa": float((agree - by_chance) / (1 - by_chance)),
    }


def described(overall: pd.DataFrame, n_raters: int) -> Message:
    raters = say("{n} raters", n=n_raters) if n_raters > 1 else say("One rater")
    sentences = [say("{raters} did intrusion tasks (Chang et al., 2009).", raters=raters)]
    for row in overall.to_dict("records"):
        kappa = say(
            "; agreement between raters: free-marginal kappa = {kappa:.2f}", kappa=row["kappa"]
        )
        sentences.append(
            say(
                "The intruding {what} was found in {precision:.0%} of {n:,} answers (95% interval "
                "{low:.0%} to {high:.0%}; {chance:.0%} by chance, {p}{kappa}).",
                what=say("word") if row["task"] == "word" else say("topic"),
                n=row["answers"],
                p="p < 0.001" if row["p_value"] < 0.001 else f"p = {row['p_value']:.3f}",
                kappa=NOTHING if np.isnan(row["kappa"]) else kappa,
                **{name: row[name] for name in ("precision", "low", "high", "chance")},
            )
        )
    return together(sentences)
