"""The record of what was done to a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import ladle
from ladle.corpus import Corpus
from ladle.locales import Message, listed, say
from ladle.text.steps import composed


@dataclass(frozen=True)
class Refinement:
    """Topics have the numbers that they had before it, except where a new one is meant."""

    labels: dict[int, str]  # what the merged and split topics were called
    merged: tuple[tuple[int, ...], ...]
    split: tuple[tuple[int, int], ...]  # a topic, and the new number of its second half
    moved: tuple[tuple[int, int], ...]  # a topic, and its new number
    dropped_words: tuple[str, ...]
    synonyms: tuple[tuple[str, str], ...]

    @property
    def n_gained(self) -> int:
        return len(self.split) - sum(len(group) - 1 for group in self.merged)

    def number_of(self, topic: int) -> int:
        """Return the number that a topic has afterwards."""
        first = next((group[0] for group in self.merged if topic in group), topic)
        return dict(self.moved).get(first, first)

    def replacements(self) -> dict[str, str | None]:
        return dict.fromkeys(self.dropped_words) | dict(self.synonyms)

    def __str__(self) -> str:
        return " ".join(self.sentences())

    def sentences(self) -> list[str]:
        """Say what moved where."""
        return list(map(str, self.described()))

    def described(self) -> Iterator[Message]:
        numbers = dict(self.moved)

        def called(topic: int) -> Message:
            label = self.labels[topic]
            return say("{topic} ({label})", topic=topic, label=label)

        for *others, last in self.merged:
            first, number = listed(list(map(called, others))), numbers.get(others[0], others[0])
            yield say(
                "Topics {first} and {last} were merged into topic {number}.",
                first=first,
                last=called(last),
                number=number,
            )
        for topic, number in self.moved:
            yield say("Topic {topic} moved to number {number}.", topic=topic, number=number)
        for topic, new in self.split:
            yield say(
                "Topic {topic} was split into topics {number} and {new}.",
                topic=called(topic),
                number=numbers.get(topic, topic),
                new=new,
            )
        if self.dropped_words:
            words = listed(self.dropped_words)
            yield say("These words were dropped: {words}.", words=words)
        if self.synonyms:
            words = joined_words(self.synonyms)
            yield say("These words were joined: {words}.", words=words)


def joined_words(synonyms: Sequence[tuple[str, str]]) -> Message:
    return listed([say("{word} as {to}", word=word, to=to) for word, to in synonyms])


@dataclass(frozen=True)
class Stage:
    """One run of the chain. `storage/records.py` has the keys of its dicts."""

    kind: Literal["fit", "import", "resume", "refine", "unrecorded"]
    first_sweep: int
    documents: int  # with the next two, the size of the corpus that it ran on
    tokens: int
    vocabulary: int
    parameters: dict[str, Any] = field(default_factory=dict)  # of LDA; for a resume, those changed
    source: Mapping[str, Any] | None = None  # of the documents that it took in, if that is known
    options: dict[str, Any] = field(default_factory=dict)  # the text options that were given
    files: dict[str, str] = field(default_factory=dict)  # others that it read
    follows_interruption: bool = False
    version: str = ladle.__version__
    frozen_sweeps: int = 0  # over the added documents alone; the chain's own count leaves them out
    trust: float | None = None  # as in `priors.evidence`; None if it wasn't recorded
    chose_topics: bool = False  # their number was left to Ladle

    @classmethod
    def on(cls, corpus: Corpus, kind: Any, first_sweep: int = 0, **more: Any) -> "Stage":
        return cls(
            kind, first_sweep, len(corpus), len(corpus.words), len(corpus.vocabulary), **more
        )

    def without_file_names(self) -> "Stage":
        source = self.source and {**self.source, "paths": [], "vocabulary": None}
        return replace(self, source=source, files={})


@dataclass(frozen=True)
class History:
    stages: tuple[Stage, ...] = ()
    refinements: tuple[Refinement, ...] = ()
    columns: tuple[str, ...] | None = None  # the vocabulary, before a refinement first changed it

    def then(self, stage: Stage) -> "History":
        return replace(self, stages=(*self.stages, stage))

    def amended(self, **changes: Any) -> "History":
        """Return it with these changes to its last stage."""
        return replace(self, stages=(*self.stages[:-1], replace(self.stages[-1], **changes)))

    def replacements(self) -> dict[str, str | None]:
        """Map each word that was dropped or joined to what it counts as now."""
        whole: dict[str, str | None] = {}
        for refinement in self.refinements:
            whole = composed(whole, refinement.replacements())
        return whole


NO_HISTORY = History()
