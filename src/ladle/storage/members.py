"""A model as records and arrays, and back. Nothing reaches a kernel before it is checked."""

from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.corpus import word_index
from ladle.ingest.text.cutting import Tokenizer
from ladle.ingest.texts import MOST_CHARACTERS, Block, Texts
from ladle.keywords import Keywords
from ladle.memory import pieces
from ladle.model import MAX_SEED, MAX_TOPICS, Checks, Documents, Model, Parts
from ladle.priors import Alpha, Eta
from ladle.storage import fields
from ladle.storage.migrations import Records
from ladle.storage.records import (
    ChecksRecord,
    DocumentsRecord,
    ModelRecord,
    Parameters,
    PartsRecord,
)
from ladle.training.schedule import is_on_schedule

# From a member's name, the types that it may have, and its shape.
ArrayReader = Callable[[str, str, tuple[int, ...]], NDArray[Any]]

_SUMS = "<i4 <i8"
_RECORDED = {"fit": set(Parameters.__annotations__), "import": {"n_components", "random_state"}}


def members_of(model: Model) -> dict[str, Any]:
    described = ModelRecord(
        topics=model.n_topics,
        names={str(topic): name for topic, name in sorted(model.names.items())},
        eta=model.eta.number,
        settings=fields.settings_record(model),
        run=fields.run_record(model.run),
        text_steps=None if model.steps is None else fields.steps_record(model.steps),
        summary=model.summary,  # type: ignore[arg-type]
        coherence=model.coherence,
        checks=None if model.checks is None else ChecksRecord(**vars(model.checks)),
        withholds_documents=model.withholds_documents,
        keywords=fields.keywords_record(model.keywords),
        history=fields.history_record(model.history),
    )
    members: dict[str, Any] = {
        "model.json": msgspec.to_builtins(described),
        "vocabulary.json": list(map(str, model.vocabulary)),
        **model.alpha.arrays(),
        **model.eta.arrays(),
        "word_sums.npy": model.word_sums,
    }
    if model.documents is None:
        return members
    corpus = model.documents.corpus
    excerpts = None if corpus.excerpts is None else list(corpus.excerpts)
    facts: Any = corpus.facts
    blocks = corpus.texts.blocks
    rows = DocumentsRecord(
        ids=corpus.ids.tolist(),
        excerpts=excerpts,
        text_blocks=[(b.rows, b.characters, b.size, len(b.data)) for b in blocks],
        facts=facts,
    )
    if parts := model.documents.parts:
        record = PartsRecord(
            owners=parts.owners,
            alpha=parts.alpha.values.tolist(),
            keywords=fields.keywords_record(parts.keywords),
        )
        members |= {"parts.json": msgspec.to_builtins(record), "parts.npy": parts.assignments}
    return members | {
        "documents.json": msgspec.structs.asdict(rows),
        "metadata.arrow": corpus.metadata,
        "texts.npy": np.frombuffer(b"".join(block.data for block in blocks), np.uint8),
        "offsets.npy": corpus.offsets,
        "words.npy": corpus.words,
        "assignments.npy": model.documents.assignments,
        "document_sums.npy": model.documents.sums,
    }


def model_from(records: Records, array: ArrayReader, tokenizer: Tokenizer | None) -> Model:
    """Raises ValueError, or another of Python's own errors, for anything that is not sound."""
    described = msgspec.convert(records["model.json"], ModelRecord)
    vocabulary = word_index(msgspec.convert(records["vocabulary.json"], list[str]))
    n_topics, n_words, settings = described.topics, len(vocabulary), described.settings
    _require(n_words and settings.seed <= MAX_SEED, "the vocabulary or the seed")
    eta = array("eta.npy", "<f8", (n_words,)) if described.eta is None else described.eta
    checks = described.checks
    model = Model(
        fields.settings(settings),
        fields.run(described.run),
        vocabulary,
        None if described.text_steps is None else fields.steps(described.text_steps, tokenizer),
        Alpha.checked(array("alpha.npy", "<f8", (n_topics,)), n_topics, settings.learn_alpha),
        Eta.checked(eta, n_words, settings.learn_eta),
        array("word_sums.npy", _SUMS, (n_words, n_topics)),
        None,
        names={int(topic): name for topic, name in described.names.items()},
        summary=None if described.summary is None else dict(described.summary),
        coherence=described.coherence,
        checks=None if checks is None else Checks(checks.cooccurrence, checks.n_led),
        withholds_documents=described.withholds_documents,
        keywords=fields.keywords(described.keywords),
        history=fields.history(described.history),
    )
    _check(model)
    if "documents.json" in records:
        return replace(model, documents=_documents(records, array, model))
    _require(model.summary and model.coherence, "the summary")
    return model


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"something is wrong with {what}")


def _check(model: Model) -> None:
    _require(is_on_schedule(model.run, model.settings), "the record of the run")
    _require(model.word_sums.min() >= 0 and 0 < model.word_sums.max() < 2**62, "the word counts")
    _require(all(0 <= topic < model.n_topics for topic in model.names), "the topics' names")
    for start in (*model.run.start_words, *model.run.refit_words):
        largest = max((max(words, default=0) for words in start), default=0)
        _require(0 < len(start) <= MAX_TOPICS and largest < len(model.vocabulary), "the starts")
    _check_keywords(model.keywords, model.n_topics, len(model.vocabulary))
    for done in model.history.refinements:
        touched = {*(topic for group in done.merged for topic in group), *dict(done.split)}
        _require(touched == done.labels.keys(), "the refinements")
    first, *later = model.history.stages
    _require(
        first.kind in ("fit", "import", "unrecorded")
        and _RECORDED.get(first.kind, set()) <= first.parameters.keys()
        and all(stage.kind in ("resume", "refine") for stage in later)
        and sum(stage.kind == "refine" for stage in later) == len(model.history.refinements),
        "the history",
    )
    counted = {"documents", "empty", "tokens", "vocabulary", "duplicates"}
    _require(model.summary is None or counted <= model.summary.keys(), "the summary")
    if model.checks is not None:
        n_led = model.checks.n_led
        _require(len(n_led) == model.n_topics and any(n_led), "the checks")
    if model.coherence is not None:
        lengths = {name: len(values) for name, values in model.coherence.items()}
        _require(
            lengths == dict.fromkeys(("npmi", "umass", "c_v"), model.n_topics), "the coherence"
        )


def _documents(records: Records, array: ArrayReader, model: Model) -> Documents:
    rows = msgspec.convert(records["documents.json"], DocumentsRecord)
    _require(len(set(map(type, rows.ids))) == 1, "the ids")
    offsets = array("offsets.npy", "<i8", (len(rows.ids) + 1,))
    corpus = Corpus(
        array("words.npy", "<i4", (int(offsets[-1]),)),
        offsets,
        model.vocabulary,
        rows.ids,
        records["metadata.arrow"],
        excerpts=rows.excerpts,
        texts=_texts(rows, array),
        steps=model.steps,
        facts=rows.facts,
    )
    assignments = array("assignments.npy", "<u2", corpus.words.shape)
    _require(
        all(piece.max() < model.n_topics for _, piece in pieces(assignments)), "the assignments"
    )
    sums = array("document_sums.npy", _SUMS, (len(corpus), model.n_topics))
    lengths = np.diff(offsets) * model.n_states
    _require(
        all(p.min() >= 0 and (p.sum(axis=1) == lengths[part]).all() for part, p in pieces(sums)),
        "the document counts",
    )
    _require(
        (model.word_sums.sum(axis=1) == corpus.frequencies() * model.n_states).all(),
        "the word counts",
    )
    parts = _parts(records, array, model, assignments) if "parts.json" in records else None
    return Documents(corpus, assignments, sums, parts)


def _texts(rows: DocumentsRecord, array: ArrayReader) -> Texts:
    ends = list(accumulate(n_bytes for *_, n_bytes in rows.text_blocks))
    data = array("texts.npy", "|u1", (ends[-1],)) if ends[-1] else np.empty(0, np.uint8)
    blocks = tuple(
        Block(n_rows, characters, size, data[end - n_bytes : end].tobytes())
        for (n_rows, characters, size, n_bytes), end in zip(rows.text_blocks, ends, strict=True)
    )
    kept = [block for block in blocks if block.data]
    # A character is at most six bytes of JSON, and a text three more.
    _require(
        sum(block.rows for block in blocks) == len(rows.ids)
        and sum(block.characters for block in kept) <= MOST_CHARACTERS
        and all(block.size <= 6 * block.characters + 3 * block.rows + 2 for block in kept)
        and all(len(block.texts()) == block.rows for block in kept),
        "the texts",
    )
    return Texts(blocks)


def _parts(records: Records, array: ArrayReader, model: Model, assignments: NDArray[Any]) -> Parts:
    record = msgspec.convert(records["parts.json"], PartsRecord)
    owners, keywords = np.array(record.owners), fields.keywords(record.keywords)
    own = array("parts.npy", "<u2", assignments.shape)
    _require(
        record.owners[: model.n_topics] == tuple(range(model.n_topics))
        and owners.max() < model.n_topics
        and all((owners[piece] == assignments[part]).all() for part, piece in pieces(own)),
        "the parts of merged topics",
    )
    _check_keywords(keywords, len(owners), len(model.vocabulary))
    alpha = Alpha.checked(record.alpha, len(owners), model.alpha.is_learned)
    return Parts(record.owners, alpha, keywords, own)


def _check_keywords(keywords: Keywords, n_topics: int, n_words: int) -> None:
    for topic, words in keywords.by_topic.items():
        _require(0 <= topic < n_topics and max(words) < n_words, "the keywords")
