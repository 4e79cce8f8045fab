"""A model as records and arrays, and back. Nothing reaches a kernel before it is checked."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from ladle.core.keywords import Keywords
from ladle.core.priors import Alpha, Eta
from ladle.core.word_languages import WordLanguages
from ladle.corpus import Corpus
from ladle.corpus.coding import MAX_CODES, Coding
from ladle.corpus.corpus import word_index
from ladle.model import Documents, Model, Run, Settings, Subtopics
from ladle.model.coarser import as_read
from ladle.model.fitted import Inferred
from ladle.model.history import History, Refinement, Stage
from ladle.model.schedule import is_on_schedule
from ladle.options.fitting import MAX_REFITS, MAX_STARTS, MAX_TOPICS, check_seed
from ladle.options.text import Tokenizer
from ladle.readers.facts import Summary
from ladle.readers.ingested import Ingested
from ladle.readers.stored_texts import MOST_CHARACTERS, Block, Texts
from ladle.runtime.memory import pieces
from ladle.storage import coding_members
from ladle.storage.migrations import Records
from ladle.storage.records import (
    ArrayReader,
    DocumentsRecord,
    KeywordsRecord,
    ModelRecord,
    NewerError,
    Parameters,
    StepsRecord,
    SubtopicsRecord,
)
from ladle.text.cutting import LONGEST_WORD, STEPS_VERSION
from ladle.text.lemmas import require_lemmas
from ladle.text.negations import NEGATIONS
from ladle.text.sequences import phrase_of
from ladle.text.steps import TextSteps

_SUMS = "<i4 <i8"
_RECORDED = {"fit": set(Parameters.__annotations__), "import": {"n_components", "random_state"}}


def members_of(model: Model) -> dict[str, Any]:
    model = model.finest
    learned = {"learn_alpha": model.alpha.is_learned, "learn_eta": model.eta.is_learned}
    described = {
        "topics": model.n_topics,
        "names": dict(sorted(model.names.items())),
        "eta": model.eta.number,
        "settings": learned | vars(model.settings),
        "run": model.run,
        "text_steps": model.steps and _steps_record(model.steps),
        "summary": model.summary,
        "coherence": model.coherence,
        "checks": model.checks,
        "topic_sums": model.topic_sums,
        "withholds_documents": model.withholds_documents,
        "keywords": model.keywords,
        "history": model.history,
        "code_totals": model.code_totals,
        "outline": model.outline,
    }
    members: dict[str, Any] = {
        "model.json": _plain(described),
        "vocabulary.json": list(map(str, model.vocabulary)),
        **model.alpha.arrays(),
        **model.eta.arrays(),
        "word_sums.npy": model.word_sums,
    }
    if model.prior is not None:
        from ladle.storage import prior_members

        members |= prior_members.members_of(model, model.prior)
    if model.documents is None:
        return members
    corpus = model.documents.corpus
    excerpts = None if corpus.excerpts is None else list(corpus.excerpts)
    blocks = corpus.texts.blocks
    rows = DocumentsRecord(
        ids=corpus.ids.tolist(),
        excerpts=excerpts,
        text_blocks=[(b.rows, b.characters, b.size, len(b.data)) for b in blocks],
        facts=corpus.facts,
        has_cross_fit=model.documents.cross_fitted is not None,
    )
    if model.coding:
        members |= coding_members.members_of(model.coding)
    if inferred := model.documents.cross_fitted:
        members |= {f"cross_{name}.npy": table for name, table in inferred._asdict().items()}
    if subtopics := model.documents.subtopics:
        alpha = subtopics.alpha.values.tolist()
        record = {"owners": subtopics.owners, "alpha": alpha, "keywords": subtopics.keywords}
        record["has_held"] = subtopics.held is not None
        members |= {"parts.json": _plain(record), "parts.npy": subtopics.assignments}
        if subtopics.held is not None:
            members["held.npy"] = subtopics.held
    return members | {
        "documents.json": asdict(rows) | {"facts": _plain(corpus.facts)},
        "metadata.arrow": corpus.metadata,
        "texts.npy": np.frombuffer(b"".join(block.data for block in blocks), np.uint8),
        "offsets.npy": corpus.offsets,
        "words.npy": corpus.words,
        "assignments.npy": model.documents.assignments,
        "document_sums.npy": model.documents.sums,
    }


def _plain(value: Any) -> Any:
    # NumPy's strings are the only values here that msgspec doesn't know.
    return msgspec.to_builtins(value, str_keys=True, enc_hook=str)


def model_from(records: Records, array: ArrayReader, tokenizer: Tokenizer | None) -> Model:
    """Raises ValueError, or another of Python's own errors, for anything that is not sound."""
    described = msgspec.convert(records["model.json"], ModelRecord, str_keys=True)
    vocabulary = word_index(msgspec.convert(records["vocabulary.json"], list[str]))
    n_topics, n_words, settings = described.topics, len(vocabulary), asdict(described.settings)
    _require(n_words, "the vocabulary")
    _require("auto" not in (settings["sampler"], settings["partitions"]), "the settings")
    check_seed(settings["seed"])
    learn_alpha, learn_eta = settings.pop("learn_alpha"), settings.pop("learn_eta")
    eta = array("eta.npy", "<f8", (n_words,)) if described.eta is None else described.eta
    history = described.history
    model = Model(
        Settings(**settings),
        Run(**asdict(described.run)),
        vocabulary,
        None if described.text_steps is None else _steps(described.text_steps, tokenizer),
        Alpha.checked(array("alpha.npy", "<f8", (n_topics,)), n_topics, learn_alpha),
        Eta.checked(eta, n_words, learn_eta),
        array("word_sums.npy", _SUMS, (n_words, n_topics)),
        None,
        names=described.names,
        summary=described.summary,
        coherence=described.coherence,
        checks=described.checks,
        topic_sums=described.topic_sums,
        withholds_documents=described.withholds_documents,
        keywords=_keywords(described.keywords),
        history=History(
            tuple(Stage(**asdict(stage)) for stage in history.stages),
            tuple(Refinement(**asdict(done)) for done in history.refinements),
            history.columns,
        ),
        code_totals=described.code_totals,
        outline=described.outline,
    )
    _check(model)
    if "prior.json" in records:
        from ladle.storage.prior_members import prior_from

        model = replace(model, prior=prior_from(records["prior.json"], array, n_topics))
    if codes := model.sources.language_codes:
        languages = WordLanguages(codes, array("word_languages.npy", "|u1", (n_words,)))
        _require(languages.of_word.max() < len(codes), "the words' languages")
        model = replace(model, languages=languages)
    if "documents.json" in records:
        documents = _documents(records, array, model)
        coding = _coding(records, array, model, documents)
        return as_read(replace(model, documents=documents, coding=coding))
    _require(model.summary and model.coherence, "the summary")
    return as_read(model)


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"something is wrong with {what}")


def _steps_record(steps: TextSteps) -> dict[str, Any]:
    record = {name: getattr(steps, name) for name in StepsRecord.__struct_fields__}
    # Sets are sorted, so that the same model gives the same bytes.
    sets = {name: sorted(value) for name, value in record.items() if isinstance(value, frozenset)}
    return record | sets | {"lemmatize": bool(steps.lemmatize)}


def _steps(record: StepsRecord, tokenizer: Tokenizer | None) -> TextSteps:
    if record.version > STEPS_VERSION:
        raise NewerError("it cuts text by the rules of a newer Ladle")
    _require(all(len(phrase_of(w)) <= LONGEST_WORD for w in record.sequences), "a phrase's length")
    _require(record.negations in (None, *NEGATIONS), "the language of negations")
    if record.lemmatize:
        require_lemmas(record.language)
    return TextSteps(**asdict(record), tokenizer=tokenizer)


def _keywords(record: KeywordsRecord) -> Keywords:
    by_topic = {topic: tuple(dict.fromkeys(ids)) for topic, ids in record.by_topic.items()}
    return Keywords(by_topic, record.weight)


def _check(model: Model) -> None:
    _require(is_on_schedule(model.run, model.settings), "the record of the run")
    _require(model.word_sums.min() >= 0 and 0 < model.word_sums.max() < 2**62, "the word counts")
    _require(all(0 <= topic < model.n_topics for topic in model.names), "the topics' names")
    _require(0 <= model.run.plan.n_starts <= MAX_STARTS, "the plan of the start")
    if others := model.run.other_fits:
        lists = *others.top_words, *others.branch_words
        ids = [word for fit in lists for words in fit for word in words]
        sizes = [len(tree.order) for tree in others.trees if tree.is_valid()]
        _require(
            len(sizes) == len(others.trees)
            and sizes in ([], list(map(len, others.top_words)))
            and sizes == [len(fit) + 1 for fit in others.branch_words],
            "the other fits' trees",
        )
        _require(
            0 < len(others.top_words) <= MAX_REFITS
            and all(0 < len(fit) <= MAX_TOPICS for fit in others.top_words)
            and 0 <= min(ids, default=0) <= max(ids, default=0) < len(model.vocabulary),
            "the other fits",
        )
    _check_keywords(model.keywords, model.n_topics, len(model.vocabulary))
    _require(model.outline.is_valid(model.n_topics), "the themes")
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
    if model.summary is not None:
        _require(msgspec.convert(model.summary, Summary).duplicates is not None, "the summary")
    if (totals := model.topic_sums) is not None:
        _require(len(totals) == model.n_topics and 0 < sum(totals) < 2**63, "the topics' sizes")
    if checks := model.checks:
        named = {*checks.repeated, *checks.indistinct, *checks.one_language}
        _require(
            len(checks.n_led) == model.n_topics
            and min(checks.n_led) >= 0 < max(checks.n_led)
            and named.issubset(range(model.n_topics)),
            "the checks",
        )
    if model.coherence is not None:
        lengths = {name: len(values) for name, values in model.coherence.items()}
        _require(
            lengths == dict.fromkeys(("npmi", "umass", "c_v"), model.n_topics), "the coherence"
        )


def _documents(records: Records, array: ArrayReader, model: Model) -> Documents:
    rows = msgspec.convert(records["documents.json"], DocumentsRecord)
    _require(len(set(map(type, rows.ids))) == 1, "the ids")
    offsets = array("offsets.npy", "<i8", (len(rows.ids) + 1,))
    corpus = Corpus.of(
        Ingested(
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
    )
    copied = (row for cells in (rows.facts.copies or {}).values() for row, _ in cells)
    _require(max(copied, default=0) < len(corpus), "the metadata of copies")
    _require(max(rows.facts.no_answer_rows or [0]) < len(corpus), "the rows with no answer")
    assignments = array("assignments.npy", "<u2", corpus.words.shape)
    _require(
        all(piece.max() < model.n_topics for _, piece in pieces(assignments)), "the assignments"
    )
    sums = array("document_sums.npy", f"<i2 {_SUMS}", (len(corpus), model.n_topics))
    lengths = np.diff(offsets) * model.n_states
    _require(
        all(p.min() >= 0 and (p.sum(axis=1) == lengths[part]).all() for part, p in pieces(sums)),
        "the document counts",
    )
    in_copies = corpus.frequencies() * model.n_states - model.word_sums.sum(axis=1)
    may_have_copies = model.steps and model.steps.limits_copies
    _require(in_copies.min() >= 0 and (may_have_copies or not in_copies.any()), "the word counts")
    subtopics = (
        _subtopics(records, array, model, corpus, assignments) if "parts.json" in records else None
    )
    if model.prior is None:
        return Documents(corpus, assignments, sums, subtopics)
    from ladle.storage.prior_members import features_from

    _require(model.prior.owners == (subtopics.owners if subtopics else ()), "the documents' prior")
    features = features_from(array, model.sources, len(corpus))
    inferred = None
    if rows.has_cross_fit:
        inferred = Inferred(
            array("cross_mixes.npy", "<f4", sums.shape),
            array("cross_assignments.npy", "<u2", assignments.shape),
        )
        _require(
            inferred.mixes.min() >= 0 and inferred.assignments.max() < model.n_topics,
            "the cross-fit",
        )
    return Documents(corpus, assignments, sums, subtopics, features, inferred)


def _coding(
    records: Records, array: ArrayReader, model: Model, documents: Documents
) -> Coding | None:
    if "coding.json" in records:
        return coding_members.coding_from(records["coding.json"], array, len(documents.corpus))
    if not documents.features or not 0 < len(model.sources.codes) <= MAX_CODES:
        return None
    # Up to version 3, a file had only the labels of its fit.
    rows = np.flatnonzero(documents.features.is_coded)
    marks = documents.features.codes[rows].astype(np.int8)
    return Coding.of(dict.fromkeys(model.sources.codes, ""), rows, marks)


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


def _subtopics(
    records: Records, array: ArrayReader, model: Model, corpus: Corpus, assignments: NDArray[Any]
) -> Subtopics:
    record = msgspec.convert(records["parts.json"], SubtopicsRecord, str_keys=True)
    owners, keywords = np.array(record.owners), _keywords(record.keywords)
    own = array("parts.npy", "<u2", assignments.shape)
    _require(
        record.owners[: model.n_topics] == tuple(range(model.n_topics))
        and owners.max() < model.n_topics
        and all((owners[piece] == assignments[part]).all() for part, piece in pieces(own)),
        "the parts of merged topics",
    )
    _check_keywords(keywords, len(owners), len(model.vocabulary))
    alpha = Alpha.checked(record.alpha, len(owners), model.alpha.is_learned)
    held = array("held.npy", "<i4", (len(corpus),)) if record.has_held else None
    return Subtopics(record.owners, alpha, keywords, own, held)


def _check_keywords(keywords: Keywords, n_topics: int, n_words: int) -> None:
    for topic, words in keywords.by_topic.items():
        _require(0 <= topic < n_topics and max(words) < n_words, "the keywords")
