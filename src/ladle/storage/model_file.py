"""Saves and opens model.ladle. Nothing from a file reaches a kernel before it is checked."""

import os
import zipfile
import zlib
from dataclasses import asdict, fields, replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import pandas as pd

from ladle.corpus import Corpus
from ladle.corpus.corpus import word_index
from ladle.corpus.text.cutting import LONGEST_WORD, Tokenizer
from ladle.corpus.text.steps import TextSteps, require_lemmas
from ladle.errors import LadleError
from ladle.memory import pieces
from ladle.model import MAX_PARTITIONS, MAX_SWEEPS, MAX_TOPICS, Documents, Model, Run, Settings
from ladle.sampling.priors import check_alpha, check_eta
from ladle.sampling.schedule import is_on_schedule
from ladle.storage import container, metadata
from ladle.storage.atomic import replacing
from ladle.storage.container import Container
from ladle.storage.schema import Facts, conform

FORMAT, VERSION = "ladle-model", 1
_SUMS = "<i4 <i8"
_DAMAGE = (
    *(ValueError, KeyError, TypeError, AttributeError, IndexError, OverflowError, EOFError),
    *(RuntimeError, SyntaxError, TokenError, OSError, zipfile.BadZipFile, zlib.error),
)


def save(model: Model, path: str | os.PathLike[str]) -> None:
    described = {
        "topics": model.n_topics,
        "names": {str(topic): name for topic, name in sorted(model.names.items())},
        "eta": None if np.ndim(model.eta) else model.eta,
        "settings": asdict(model.settings),
        "run": asdict(model.run),
        "text_steps": model.steps and _stored_steps(model.steps),
        "summary": model.summary,
        "coherence": model.coherence,
    }
    members: dict[str, Any] = {
        "model.json": described,
        "vocabulary.json": model.vocabulary.tolist(),
        "alpha.npy": model.alpha,
        "word_sums.npy": model.word_sums,
    }
    if np.ndim(model.eta):
        members["eta.npy"] = model.eta
    if model.documents is not None:
        corpus = model.documents.corpus
        members |= {
            "documents.json": {
                "ids": corpus.ids.tolist(),
                "excerpts": corpus._excerpts,
                "metadata": {
                    name: metadata.encode(corpus.metadata[name]) for name in corpus.metadata
                },
                "facts": corpus._facts,
            },
            "offsets.npy": corpus.offsets,
            "words.npy": corpus.words,
            "assignments.npy": model.documents.assignments,
            "document_sums.npy": model.documents.sums,
        }
    with replacing(path) as file:
        container.write(file, {"format": FORMAT, "version": VERSION}, members)


def _stored_steps(steps: TextSteps) -> dict[str, Any]:
    values = {
        field.name: getattr(steps, field.name)
        for field in fields(steps)
        if field.name != "tokenizer"
    }
    return {
        name: sorted(value) if isinstance(value, frozenset) else value
        for name, value in values.items()
    }


def load(
    path: str | os.PathLike[str], tokenizer: Tokenizer | None = None, spool: bool = False
) -> Model:
    """With `spool`, the arrays that grow with the documents stay on disk."""
    file = Path(path).expanduser()
    if not file.is_file():
        hint = f" Did you mean {file / 'model.ladle'}?" if (file / "model.ladle").is_file() else ""
        raise LadleError(f"There is no model file {path}.{hint}")
    try:
        with zipfile.ZipFile(file) as archive:
            if container.MANIFEST not in archive.namelist():
                raise LadleError(f"{path} is not a Ladle model, or is damaged: it has no manifest.")
            stored = Container(archive)
            _check_version(stored.manifest, path)
            model = _model(stored, tokenizer, spool)
    except PermissionError as error:
        raise LadleError(f"{path} can't be opened: {error.strerror}.") from None
    except _DAMAGE as error:
        if isinstance(error, LadleError) and str(error).startswith((str(path), "Opening")):
            raise
        if isinstance(error, zipfile.BadZipFile):
            raise LadleError(
                f"{path} is not a Ladle model, or is damaged or cut short: {error}."
            ) from None
        raise LadleError(
            f"{path} is damaged: {str(error)[:200]}. Use another copy, or train again."
        ) from None
    if tokenizer is not None and not (model.steps and model.steps.own_tokenizer):
        raise LadleError(
            f"{path} was not trained with a tokenizer of your own, so it can't take one."
        )
    return model


def _check_version(manifest: dict[str, Any], path: object) -> None:
    if manifest.get("format") != FORMAT:
        raise LadleError(f"{path} is not a Ladle model.")
    if (version := conform(manifest["version"], int, "the version")) > VERSION:
        raise LadleError(
            f"{path} has format version {version}, from a newer Ladle; "
            f"this one reads up to {VERSION}. "
            "Upgrade Ladle."
        )
    _require(version >= 1, "the version")


def _require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"something is wrong with {what}")


def _model(stored: Container, tokenizer: Tokenizer | None, spool: bool) -> Model:
    described = stored.json("model.json")

    def entry(name: str, kind: Any) -> Any:
        return conform(described[name], kind, name)

    n_topics = entry("topics", int)
    vocabulary = word_index(conform(stored.json("vocabulary.json"), list[str], "the vocabulary"))
    _require(1 <= n_topics <= MAX_TOPICS and len(vocabulary), "the number of topics or words")
    eta = entry("eta", float | None)
    steps = entry("text_steps", TextSteps | None)
    model = Model(
        entry("settings", Settings),
        entry("run", Run),
        vocabulary,
        steps and replace(steps, tokenizer=tokenizer),
        check_alpha(stored.array("alpha.npy", "<f8", (n_topics,)), n_topics),
        check_eta(
            stored.array("eta.npy", "<f8", (len(vocabulary),)) if eta is None else eta,
            len(vocabulary),
        ),
        stored.array("word_sums.npy", _SUMS, (len(vocabulary), n_topics)),
        None,
        {int(topic): name for topic, name in entry("names", dict[str, str]).items()},
        entry("summary", Facts | None),
        entry("coherence", dict[str, list[float]] | None),
    )
    _check_model(model)
    if "documents.json" in stored.manifest["sha256"]:
        return replace(model, documents=_documents(stored, model, spool))
    counted = {"documents", "empty", "tokens", "vocabulary", "duplicates"}
    _require(model.summary and counted <= model.summary.keys() and model.coherence, "the summary")
    return model


def _check_model(model: Model) -> None:
    settings, steps = model.settings, model.steps
    _require(
        isinstance(settings.partitions, int) and 1 <= settings.partitions <= MAX_PARTITIONS,
        "the partitions",
    )
    _require(
        1 <= min(settings.max_iter, settings.n_averaged) <= MAX_SWEEPS and settings.tol >= 0,
        "the settings",
    )
    _require(
        settings.sampler != "auto" and not (settings.learn_eta and np.ndim(model.eta)),
        "the settings",
    )
    _require(is_on_schedule(model.run, settings), "the record of the run")
    _require(model.word_sums.min() >= 0 and 0 < model.word_sums.max() < 2**62, "the word counts")
    _require(all(0 <= topic < model.n_topics for topic in model.names), "the topics' names")
    if model.coherence is not None:
        lengths = {name: len(values) for name, values in model.coherence.items()}
        _require(
            lengths == dict.fromkeys(("npmi", "umass", "c_v"), model.n_topics), "the coherence"
        )
    if steps is not None:
        _require(all(0 < len(term) <= LONGEST_WORD for term in steps.terms), "the phrases")
        if steps.lemmatize:
            require_lemmas(steps.language)


def _documents(stored: Container, model: Model, spool: bool) -> Documents:
    described = stored.json("documents.json")
    ids = described["ids"]
    _require(isinstance(ids, list) and set(map(type, ids)) in ({int}, {str}), "the ids")
    offsets = stored.array("offsets.npy", "<i8", (len(ids) + 1,))
    columns = {name: metadata.decode(column) for name, column in described["metadata"].items()}
    _require(all(len(column) == len(ids) for column in columns.values()), "the metadata")
    corpus = Corpus(
        stored.array("words.npy", "<i4", (int(offsets[-1]),), spool),
        offsets,
        model.vocabulary,
        ids,
        pd.DataFrame(columns),
        excerpts=conform(described["excerpts"], list[str] | None, "excerpts"),
        steps=model.steps,
        facts=conform(described["facts"], Facts, "facts"),
    )
    assignments = stored.array("assignments.npy", "<u2", corpus.words.shape, spool)
    _require(
        all(piece.max() < model.n_topics for _, piece in pieces(assignments)), "the assignments"
    )
    sums = stored.array("document_sums.npy", _SUMS, (len(ids), model.n_topics), spool)
    lengths = np.diff(offsets) * model.n_states
    _require(
        all(p.min() >= 0 and (p.sum(axis=1) == lengths[rows]).all() for rows, p in pieces(sums)),
        "the document counts",
    )
    _require(
        (model.word_sums.sum(axis=1) == corpus._frequencies() * model.n_states).all(),
        "the word counts",
    )
    return Documents(corpus, assignments, sums)
