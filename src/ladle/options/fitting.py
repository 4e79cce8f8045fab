"""The options of a fit."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from ladle.errors import LadleError, whole_number
from ladle.locales import Message, option, say
from ladle.options import Checked, described, options_of

Sampler = Literal["dense", "sparse"]

MAX_TOPICS = 50_000
MAX_PARTITIONS = 256
MAX_STARTS = 256
MAX_REFITS = 1000
MAX_SEED = 2**64 - 1
MAX_SWEEPS = 1_000_000_000
MAX_KEYWORD_WEIGHT = 100


def _whole(name: Message, lowest: int, highest: int) -> Callable[[Any], int]:
    return partial(whole_number, name=name, lowest=lowest, highest=highest)


def _auto_or(name: Message, lowest: int, highest: int) -> Callable[[Any], int | Literal["auto"]]:
    def check(value: Any) -> int | Literal["auto"]:
        if isinstance(value, str) and value == "auto":
            return "auto"
        return whole_number(value, say("{name}, if not 'auto',", name=name), lowest, highest)

    return check


def _check_tol(tol: Any) -> float:
    if not isinstance(tol, numbers.Real) or not 0 <= float(tol) < math.inf:
        raise LadleError("{option[tol]} must be a number of at least 0, not {tol!r}.", tol=tol)
    return float(tol)


def _check_keyword_weight(weight: Any) -> float:
    if not isinstance(weight, numbers.Real) or not 0 < float(weight) <= MAX_KEYWORD_WEIGHT:
        raise LadleError(
            "{option[keyword_weight]} must be a number above 0 and at most {max_keyword_weight}, "
            "not {weight!r}.",
            max_keyword_weight=MAX_KEYWORD_WEIGHT,
            weight=weight,
        )
    return float(weight)


def check_sampler(sampler: Any) -> Any:
    if not isinstance(sampler, str) or sampler not in ("auto", "dense", "sparse"):
        raise LadleError(
            "{option[sampler]} must be 'auto', 'dense' or 'sparse', not {sampler!r}.",
            sampler=sampler,
        )
    return str(sampler)


check_partitions = _auto_or(option("partitions"), 1, MAX_PARTITIONS)
check_seed = _whole(say("The seed"), 0, MAX_SEED)
check_topics = _whole(say("The number of topics"), 1, MAX_TOPICS)


@dataclass(frozen=True, kw_only=True)
class SamplingOptions(Checked):
    """The options that a model keeps in its settings, and that a model file stores by name."""

    max_iter: int = described(
        1000,
        "The most sweeps, if the stopping rule doesn't end the run sooner.",
        check=_whole(say("The number of sweeps"), 1, MAX_SWEEPS),
    )
    tol: float = described(
        5e-5,
        "Burn-in ends when the log joint per token changes by less than this per sweep.",
        check=_check_tol,
    )
    n_averaged: int = described(
        50,
        "How many states of the chain the estimates average.",
        check=_whole(option("n_averaged"), 1, MAX_SWEEPS),
        can_change=True,
    )
    n_starts: int | Literal["auto"] = described(
        "auto",
        "How many short chains search for a good start; 0 starts at random.",
        check=_auto_or(option("n_starts"), 0, MAX_STARTS),
        words=("auto",),
    )
    sampler: Sampler | Literal["auto"] = described(
        "auto",
        "dense suits few topics, and sparse suits many.",
        check=check_sampler,
        words=("auto", "dense", "sparse"),
        can_change=True,
    )
    partitions: int | Literal["auto"] = described(
        "auto",
        "How many threads can share the work. Like the seed, it changes the result.",
        check=check_partitions,
        words=("auto",),
        can_change=True,
    )


@dataclass(frozen=True, kw_only=True)
class FitOptions(SamplingOptions):
    """All options, under their names in `LDA`. `priors.py` checks the two priors."""

    doc_topic_prior: Any = described(
        None,
        "Fix the document-topic prior: a number, or one,per,topic.",
        can_change=True,
    )
    topic_word_prior: Any = described(
        None,
        "Fix the topic-word prior; or per-word, to learn one for each word.",
        words=("per-word",),
        can_change=True,
    )
    keyword_weight: float = described(
        1.0,
        "How firmly keywords hold their topics.",
        check=_check_keyword_weight,
        can_change=True,
    )
    random_state: int = described(
        0, "The same seed gives the same result.", check=check_seed, can_change=True
    )


def sampling_values(options: SamplingOptions) -> Mapping[str, Any]:
    return {name: getattr(options, name) for name in options_of(SamplingOptions)}


OPTIONS = options_of(FitOptions)
DEFAULTS = FitOptions()
