"""The JSON records of a model file, in the present version of the format.

These names and types are the format. To change one, raise VERSION and add a migration.
"""

from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any, Literal, TypedDict

from msgspec import Meta, Struct, defstruct
from numpy.typing import NDArray

from ladle.core.document_prior import MAX_DIMENSIONS, Covariate, EncoderName
from ladle.core.word_languages import MAX_LANGUAGES
from ladle.errors import LadleError
from ladle.model import Checks, Settings
from ladle.model.code_totals import CodeTotals
from ladle.model.outline import NO_OUTLINE, Outline
from ladle.model.run import OtherFits, StartPlan
from ladle.options.fitting import (
    MAX_KEYWORD_WEIGHT,
    MAX_SWEEPS,
    MAX_TOPICS,
    FitOptions,
    SamplingOptions,
)
from ladle.readers.facts import Count, Facts, Finite, Options, Source
from ladle.text.cutting import LONGEST_WORD

FORMAT = "ladle-model"
VERSION = 4

Sweeps = Annotated[int, Meta(ge=1, le=MAX_SWEEPS)]
Word = Annotated[str, Meta(max_length=LONGEST_WORD)]
Term = Annotated[str, Meta(min_length=1, max_length=LONGEST_WORD)]


Languages = Annotated[tuple[tuple[str, str], ...], Meta(max_length=MAX_LANGUAGES)]


class Record(Struct, kw_only=True, forbid_unknown_fields=True):
    pass


# A new option adds a field to these two, and so needs a migration.
Parameters: Any = TypedDict(  # type: ignore[misc]
    "Parameters",
    FitOptions.__annotations__
    | SamplingOptions.__annotations__
    | {
        "n_components": Count,
        "doc_topic_prior": Finite | list[Finite] | None,
        "topic_word_prior": Finite | Literal["per_word", "vector"] | None,
        "keywords": dict[str, list[str]],
    },
    total=False,
)
SettingsRecord: Any = defstruct(
    "SettingsRecord",
    [("learn_alpha", bool), ("learn_eta", bool), *((f.name, f.type) for f in fields(Settings))],
    bases=(Record,),
)


class RunRecord(Record):
    sweep: Count
    start: Count
    end: Count
    may_stop_early: bool
    averaging_from: Count | None
    spacing: Sweeps
    n_summed: Count
    converged: bool
    trace: tuple[tuple[Count, Finite], ...]
    plan: StartPlan
    is_searching: bool
    other_fits: OtherFits | None


class StepsRecord(Record):
    version: Annotated[int, Meta(ge=1)]
    language: str
    stop_words: frozenset[str]
    min_length: Count
    lemmatize: bool
    terms: tuple[Term, ...]
    pairs: tuple[tuple[str, str], ...]
    too_common: frozenset[str]
    own_tokenizer: bool
    sequences: tuple[Annotated[tuple[Word, ...], Meta(min_length=2, max_length=LONGEST_WORD)], ...]
    wanted: frozenset[str]
    replacements: tuple[tuple[str, str | None], ...]
    is_segmented: bool
    is_turkish: bool
    negations: str | None
    is_japanese: bool
    dictionary: tuple[tuple[Term, Annotated[int, Meta(ge=0, le=10**12)] | None, str | None], ...]
    repeated: tuple[str, ...]
    tags: frozenset[str]
    languages: Languages = ()
    analysed: tuple[Literal["ja", "ko"], ...] = ()
    no_answer: tuple[str, ...] = ()
    tagged_by_use: frozenset[str] = frozenset()
    kept: frozenset[str] = frozenset()


class KeywordsRecord(Record):
    by_topic: dict[int, Annotated[tuple[Count, ...], Meta(min_length=1)]]  # word ids
    weight: Annotated[float, Meta(gt=0, le=MAX_KEYWORD_WEIGHT)]


class RefinementRecord(Record):
    labels: dict[int, str]
    merged: tuple[Annotated[tuple[Count, ...], Meta(min_length=2)], ...]
    split: tuple[tuple[Count, Count], ...]
    moved: tuple[tuple[Count, Count], ...]
    dropped_words: tuple[str, ...]
    synonyms: tuple[tuple[str, str], ...]


class StageRecord(Record):
    kind: Literal["fit", "import", "resume", "refine", "unrecorded"]
    first_sweep: Count
    documents: Count
    tokens: Count
    vocabulary: Count
    parameters: Parameters
    source: Source | None
    options: Options
    files: dict[str, str]
    follows_interruption: bool
    version: str
    frozen_sweeps: Count
    trust: Annotated[float, Meta(ge=0, le=1)] | None
    chose_topics: bool = False


class HistoryRecord(Record):
    stages: Annotated[tuple[StageRecord, ...], Meta(min_length=1)]
    refinements: tuple[RefinementRecord, ...]
    columns: tuple[str, ...] | None


class WordVectorsRecord(Record):
    words: tuple[str, ...]
    n_embedded: Count


class PriorRecord(Record):
    """prior.json"""

    dimensions: Annotated[int, Meta(ge=0, le=MAX_DIMENSIONS)]
    encoder: EncoderName | None
    covariates: tuple[Covariate, ...]
    codes: tuple[str, ...]
    label_columns: tuple[str, ...]
    names_its_covariates: bool
    unread_lines: tuple[str, ...]
    owners: Annotated[tuple[Count, ...], Meta(max_length=MAX_TOPICS)]
    languages: Languages = ()
    word_vectors: WordVectorsRecord | None = None


class DrawRecord(Record):
    rows: Count  # how many; the arrays hold all draws end to end
    frame: Count
    n_coded_before: Count
    is_claimed: bool


class CodingRecord(Record):
    """coding.json"""

    codebook: dict[str, str]
    rows: Count
    draws: list[DrawRecord]
    is_edited: bool


class ModelRecord(Record):
    """model.json"""

    topics: Annotated[int, Meta(ge=1, le=MAX_TOPICS)]
    names: dict[int, str]
    eta: Finite | None
    settings: SettingsRecord
    run: RunRecord
    text_steps: StepsRecord | None
    summary: dict[str, Any] | None  # with the fields of `Summary`
    coherence: dict[str, list[Finite]] | None
    checks: Checks | None
    withholds_documents: bool
    keywords: KeywordsRecord
    history: HistoryRecord
    topic_sums: tuple[Count, ...] | None = None
    code_totals: CodeTotals | None = None
    outline: Outline = NO_OUTLINE


class SubtopicsRecord(Record):
    """parts.json"""

    owners: Annotated[tuple[Count, ...], Meta(max_length=MAX_TOPICS)]
    alpha: list[Finite]
    keywords: KeywordsRecord
    has_held: bool


class DocumentsRecord(Record):
    """documents.json"""

    ids: list[int | str]
    excerpts: list[str] | None
    text_blocks: list[tuple[Count, Count, Count, Count]]  # rows, characters, bytes, and compressed
    facts: Facts
    has_cross_fit: bool = False


class NewerError(LadleError):
    """A model that is valid, but from a later release."""


# From a member's name, the types that it may have, and its shape.
ArrayReader = Callable[[str, str, tuple[int, ...]], NDArray[Any]]
