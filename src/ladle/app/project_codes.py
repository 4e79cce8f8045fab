"""People's codes belong to the project, so that every version of it has them."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from ladle.app import loaded, records
from ladle.app.projects import Project, Version
from ladle.corpus.coding import YES, Coding
from ladle.counting.carrying import Keys, keys_of, places_of
from ladle.errors import LadleError
from ladle.model import Model
from ladle.readers.manifest import MODEL
from ladle.storage import codes_file
from ladle.storage.codes_file import KeyedCodes

CODES = "codes.ladle-codes"


def _keys(model: Model) -> Keys:
    return keys_of(model.require_documents().corpus)


def _digest(coding: Coding | None) -> str:
    if coding is None:
        return ""
    arrays = coding.rows, coding.marks, coding.drawn_rows()
    return hashlib.sha256(
        ascii(coding.codebook).encode() + b"".join(a.tobytes() for a in arrays)
    ).hexdigest()


def _stored(project: Project) -> KeyedCodes:
    path = project.file(CODES)
    return _read(path, hashlib.sha256(path.read_bytes() if path.exists() else b"").digest())


@lru_cache(2)
def _read(path: Path, _digest: bytes) -> KeyedCodes:
    try:
        return codes_file.load(path)
    except LadleError as error:
        raise records.DamagedError(path, error) from None


def _views(model: Model) -> dict[Coding, Model]:
    """Make the place for a model with the project's latest codes, which keeps its predictor."""
    return {}


def coded_model(project: Project, version: Version, model: Model | None = None) -> Model:
    """Return a version's model, or this copy of it, with the project's codes."""
    model = model or loaded.model_of(version)
    if model.documents is None:
        return model
    with project.lock:
        stored = _stored(project)
        if model.coding and _digest(model.coding) not in stored.known:
            # It has labels, or codes from the command line. Where they differ, the later ones win.
            file = project.file(CODES)
            is_later = (
                not file.exists() or version.file(MODEL).stat().st_mtime > file.stat().st_mtime
            )
            joined = _joined(stored, model, is_later)
            codes_file.save(joined._replace(known=[*stored.known, _digest(model.coding)]), file)
            stored = _stored(project)
        if not len(stored.keys):
            return model
        if stored.coding not in (views := model.cached(_views)):
            places = places_of(stored.keys, keys := model.cached(_keys))
            views.clear()
            views[stored.coding] = model.with_coding(stored.coding.moved(places, len(keys)))
        return views[stored.coding]


def _joined(stored: KeyedCodes, model: Model, is_later: bool = True) -> KeyedCodes:
    """Return the project's codes with a model's, which may have other texts."""
    assert model.coding
    own = model.cached(_keys)
    keys = np.concatenate([stored.keys, own[places_of(own, stored.keys) < 0]])
    theirs = model.coding.moved(places_of(own, keys), len(keys))
    coding = stored.coding.updated(theirs)
    return KeyedCodes(keys, coding if is_later else coding.updated(stored.coding), stored.known)


def change(project: Project, version: Version, changed: Callable[[Model], Model]) -> Model:
    """Add to the project's codes what `changed` adds to a version's, and save them."""
    with project.lock:
        before = coded_model(project, version)
        after = changed(before)
        if after.coding and after.coding is not before.coding:
            # A draw that the project has may be longer there, with texts that this version lacks.
            n_draws = len(before.coding.draws) if before.coding else 0
            added = after.with_coding(replace(after.coding, draws=after.coding.draws[n_draws:]))
            codes_file.save(_joined(_stored(project), added), project.file(CODES))
        return coded_model(project, version)


def rename(project: Project, place: int, name: str | None) -> None:
    """Rename the code at this place, or with None remove it."""
    with project.lock:
        stored = _stored(project)
        if name is None and (stored.coding.marks[:, place] == YES).any():
            raise LadleError("Some texts have this code, so it stays.")
        codes_file.save(
            stored._replace(coding=stored.coding.renamed({place: name})), project.file(CODES)
        )


def to_store(project: Project, version: Version) -> Coding | None:
    """Return the project's codes for a version's file, or None if it has them."""
    coding = coded_model(project, version).coding
    if _digest(coding) == _digest(loaded.model_of(version).coding):
        return None
    stored = _stored(project)
    codes_file.save(stored._replace(known=[*stored.known, _digest(coding)]), project.file(CODES))
    return coding
