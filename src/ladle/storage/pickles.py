"""A model inside a pickle: the members of a model file, so none of Ladle's own classes."""

from typing import Any

import msgspec

from ladle.errors import LadleError
from ladle.model import Model
from ladle.storage import migrations
from ladle.storage.members import members_of, model_from
from ladle.storage.model_file import checked_version
from ladle.storage.records import VERSION, NewerError


def pack(model: Model) -> dict[str, Any]:
    tokenizer = model.steps.tokenizer if model.steps else None
    return {"version": VERSION, "members": members_of(model), "tokenizer": tokenizer}


def unpack(packed: Any) -> Model:
    packed = packed if isinstance(packed, dict) else _from_objects(packed)
    members = dict(packed["members"])
    try:
        migrations.upgrade(members, checked_version(packed["version"]), None)
        return model_from(members, lambda name, *_: members[name], packed["tokenizer"])
    except NewerError as error:
        raise LadleError(
            "This pickle can't be opened: {error}. Upgrade Ladle.", error=error
        ) from None


def _from_objects(model: Any) -> dict[str, Any]:
    """Turn version 1's pickled dataclasses into its records, which have the same fields."""
    steps = dict(vars(model.steps)) if model.steps else {}
    tokenizer = steps.pop("tokenizer", None)
    members = {
        "model.json": {
            "topics": len(model.alpha),
            "names": {str(topic): name for topic, name in model.names.items()},
            "eta": model.eta if isinstance(model.eta, float) else None,
            "settings": dict(vars(model.settings)),
            "run": dict(vars(model.run)),
            "text_steps": steps | {"lemmatize": bool(steps["lemmatize"])} if steps else None,
            "summary": model.summary,
            "coherence": model.coherence,
        },
        "vocabulary.json": list(map(str, model.vocabulary)),
        "alpha.npy": model.alpha,
        "eta.npy": model.eta,
        "word_sums.npy": model.word_sums,
    }
    if model.documents is not None:
        corpus = model.documents.corpus
        members |= {
            "documents.json": {
                "ids": corpus.ids.tolist(),
                "excerpts": corpus.excerpts,
                "metadata": {},
                "facts": msgspec.to_builtins(corpus.facts),
            },
            "metadata.arrow": corpus.metadata,
            "offsets.npy": corpus.offsets,
            "words.npy": corpus.words,
            "assignments.npy": model.documents.assignments,
            "document_sums.npy": model.documents.sums,
        }
    return {"version": 1, "members": members, "tokenizer": tokenizer}
