"""The parts that a corpus is made from, and their state in a pickle."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Batch
from ladle.errors import LadleError
from ladle.readers.facts import NO_FACTS, Facts, as_facts
from ladle.readers.stored_texts import Block, Texts
from ladle.text.steps import Cut, TextSteps

_PICKLE_VERSION = 1


class Ingested(NamedTuple):
    """What a corpus is made from. A number for `vocabulary` is that many unnamed words."""

    words: NDArray[np.int32]
    offsets: NDArray[np.int64]
    vocabulary: Any
    ids: Any = None
    metadata: Any = None
    excerpts: Sequence[str] | None = None
    texts: Texts | None = None
    steps: TextSteps | None = None
    cut: Cut | None = None
    facts: Facts = NO_FACTS


def pack(parts: Ingested) -> dict[str, Any]:
    """Return the state of a pickled corpus. It names none of Ladle's classes, so those can move."""
    cut, steps = parts.cut, parts.steps
    return parts._asdict() | {
        "version": _PICKLE_VERSION,
        "texts": parts.texts and [tuple(block) for block in parts.texts.blocks],
        "steps": steps and {field.name: getattr(steps, field.name) for field in fields(steps)},
        "cut": cut and (cut.words, [tuple(batch) for batch in cut.batches]),
        "facts": msgspec.to_builtins(parts.facts, enc_hook=str),
    }


def unpack(state: dict[str, Any]) -> Ingested:
    """Read the state of a pickled corpus of any release."""
    if "version" not in state:  # release 0.1.0 pickled a corpus's own attributes
        known = {name.removeprefix("_"): value for name, value in state.items()}
        parts = Ingested(**{name: known[name] for name in Ingested._fields if name in known})
        return parts._replace(facts=as_facts(parts.facts))
    if state["version"] > _PICKLE_VERSION:
        raise LadleError("This corpus was pickled by a newer Ladle. Upgrade Ladle.")
    texts, steps, cut = state["texts"], state["steps"], state["cut"]
    return Ingested(**{name: state[name] for name in Ingested._fields})._replace(
        texts=Texts(tuple(Block(*block) for block in texts or ())),
        steps=steps and TextSteps(**steps),
        cut=cut and Cut(cut[0], [Batch(*batch) for batch in cut[1]]),
        facts=as_facts(state["facts"]),
    )
