"""The options of a fit, each defined once.

The command line's flags, the arguments of `choose`, the model file's records, the commands that
repeat a fit and the changes that `resume` accepts are all derived from `FitOptions`. This module
imports nothing heavy, so that `ladle --help` stays quick.
"""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, Literal, NamedTuple

from ladle.errors import LadleError, whole_number

Sampler = Literal["dense", "sparse"]

MAX_TOPICS = 50_000
MAX_PARTITIONS = 256
MAX_STARTS = 256
MAX_SEED = 2**64 - 1
MAX_SWEEPS = 1_000_000_000
MAX_KEYWORD_WEIGHT = 100


class Option(NamedTuple):
    flag: str
    help: str
    check: Callable[[Any], Any] = lambda value: value  # returns the value as Ladle keeps it
    words: tuple[str, ...] = ()  # that the flag takes, besides numbers
    can_change: bool = False  # between one run of a model and the next


def _option(default: Any, *described: Any, **more: Any) -> Any:
    return field(default=default, metadata={"option": Option(*described, **more)})


def _whole(name: str, lowest: int, highest: int) -> Callable[[Any], int]:
    return partial(whole_number, name=name, lowest=lowest, highest=highest)


def _auto_or(name: str, lowest: int, highest: int) -> Callable[[Any], int | Literal["auto"]]:
    def check(value: Any) -> int | Literal["auto"]:
        if isinstance(value, str) and value == "auto":
            return "auto"
        return whole_number(value, f"{name}, if not 'auto',", lowest, highest)

    return check


def _check_tol(tol: Any) -> float:
    if not isinstance(tol, numbers.Real) or not 0 <= float(tol) < math.inf:
        raise LadleError(f"tol must be a number of at least 0, not {tol!r}.")
    return float(tol)


def _check_keyword_weight(weight: Any) -> float:
    if not isinstance(weight, numbers.Real) or not 0 < float(weight) <= MAX_KEYWORD_WEIGHT:
        raise LadleError(
            f"keyword_weight must be a number above 0 and at most {MAX_KEYWORD_WEIGHT}, "
            f"not {weight!r}."
        )
    return float(weight)


def check_sampler(sampler: Any) -> Any:
    if not isinstance(sampler, str) or sampler not in ("auto", "dense", "sparse"):
        raise LadleError(f"sampler must be 'auto', 'dense' or 'sparse', not {sampler!r}.")
    return str(sampler)


check_partitions = _auto_or("partitions", 1, MAX_PARTITIONS)
check_seed = _whole("The seed", 0, MAX_SEED)
check_topics = _whole("The number of topics", 1, MAX_TOPICS)


@dataclass(frozen=True, kw_only=True)
class SamplingOptions:
    """The options that a model keeps in its settings, and that a model file stores by name."""

    max_iter: int = _option(
        1000,
        "--max-sweeps",
        "The most sweeps, if the stopping rule doesn't end the run sooner.",
        _whole("The number of sweeps", 1, MAX_SWEEPS),
    )
    tol: float = _option(
        5e-5,
        "--tol",
        "Burn-in ends when the log joint per token changes by less than this per sweep.",
        _check_tol,
    )
    n_averaged: int = _option(
        50,
        "--averaged",
        "How many states of the chain the estimates average.",
        _whole("n_averaged", 1, MAX_SWEEPS),
        can_change=True,
    )
    n_starts: int | Literal["auto"] = _option(
        "auto",
        "--starts",
        "How many short chains search for a good start; 0 starts at random.",
        _auto_or("The number of starts (n_starts)", 0, MAX_STARTS),
        ("auto",),
    )
    sampler: Sampler | Literal["auto"] = _option(
        "auto",
        "--sampler",
        "dense suits few topics, and sparse suits many.",
        check_sampler,
        ("auto", "dense", "sparse"),
        can_change=True,
    )
    partitions: int | Literal["auto"] = _option(
        "auto",
        "--partitions",
        "How many threads can share the work. Like the seed, it changes the result.",
        check_partitions,
        ("auto",),
        can_change=True,
    )

    def __post_init__(self) -> None:
        for name, option in options_of(type(self)).items():
            object.__setattr__(self, name, option.check(getattr(self, name)))


@dataclass(frozen=True, kw_only=True)
class FitOptions(SamplingOptions):
    """All options, under their names in `LDA`. `priors.py` checks the two priors."""

    doc_topic_prior: Any = _option(
        None,
        "--alpha",
        "Fix the document-topic prior: a number, or one,per,topic.",
        can_change=True,
    )
    topic_word_prior: Any = _option(
        None,
        "--eta",
        "Fix the topic-word prior; or per-word, to learn one for each word.",
        words=("per-word",),
        can_change=True,
    )
    keyword_weight: float = _option(
        1.0,
        "--keyword-weight",
        "How firmly keywords hold their topics.",
        _check_keyword_weight,
        can_change=True,
    )
    random_state: int = _option(
        0, "--seed", "The same seed gives the same result.", check_seed, can_change=True
    )


def options_of(kind: type[SamplingOptions]) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(kind) if each.metadata}


def sampling_values(options: SamplingOptions) -> Mapping[str, Any]:
    return {name: getattr(options, name) for name in options_of(SamplingOptions)}


OPTIONS, DEFAULTS = options_of(FitOptions), FitOptions()
