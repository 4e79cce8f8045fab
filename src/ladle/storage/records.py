"""The JSON records of a model file, in the present version of the format.

These names and types are the format. To change one, raise VERSION and add a migration.
"""

from typing import Annotated, Literal, Required, TypedDict

from msgspec import Meta, Struct

from ladle.ingest.text.cutting import LONGEST_WORD
from ladle.keywords import MAX_WEIGHT
from ladle.model import MAX_PARTITIONS, MAX_STARTS, MAX_SWEEPS, MAX_TOPICS

FORMAT, VERSION = "ladle-model", 3

Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Sweeps = Annotated[int, Meta(ge=1, le=MAX_SWEEPS)]
Starts = Annotated[int, Meta(ge=0, le=MAX_STARTS)]
Word = Annotated[str, Meta(max_length=LONGEST_WORD)]
Term = Annotated[str, Meta(min_length=1, max_length=LONGEST_WORD)]
Finite = Annotated[float, Meta(ge=-1.7e308, le=1.7e308)]
TopWords = Annotated[tuple[tuple[tuple[Count, ...], ...], ...], Meta(max_length=MAX_STARTS)]


class Record(Struct, kw_only=True, forbid_unknown_fields=True):
    pass


class Skipped(TypedDict):
    file: str
    reason: str


class Sample(TypedDict):
    before: str
    after: list[str]


class Options(TypedDict, total=False):
    """The text options that a user gave."""

    language: str
    stop_words: list[str]
    extra_stop_words: list[str]
    min_length: Count
    min_df: Count | Finite
    max_df: Count | Finite
    max_features: Count
    phrases: bool | tuple[str, ...]
    lemmatize: bool
    tokenizer: bool
    synonyms: tuple[tuple[str, str], ...]
    negations: bool
    drop_duplicates: bool
    drop_repeated: bool
    pos: tuple[str, ...]
    split: Count | None


class Source(TypedDict, total=False):
    kind: Required[Literal["files", "memory", "demo"]]
    paths: list[str]
    text: list[str]
    id: str | None
    sheet: str | None
    format: str | None
    encoding: str | None
    vocabulary: str | None


class Parameters(TypedDict, total=False):
    n_components: Count
    doc_topic_prior: Finite | list[Finite] | None
    topic_word_prior: Finite | Literal["per_word", "vector"] | None
    keywords: dict[str, list[str]]
    keyword_weight: Finite
    random_state: Annotated[int, Meta(ge=0)]
    max_iter: Sweeps
    n_averaged: Sweeps
    tol: Finite
    n_starts: Starts | Literal["auto"]
    sampler: Literal["auto", "dense", "sparse"]
    partitions: Count | Literal["auto"]


class Facts(TypedDict, total=False):
    """What reading found; `Corpus.summary` adds the counts."""

    format: str | None
    encoding: str | None
    text_column: str | None
    text_columns: list[str]
    language: str | None
    split: Count | None
    documents: Count
    empty: Count
    tokens: Count
    vocabulary: Count
    rows: Count
    blank_rows: Count
    duplicates: Count
    dropped_duplicates: Count
    min_df: Count
    max_df: Count
    top_words: list[str]
    removed_words: list[str]
    removed_tokens: dict[str, Count]
    placeholders: dict[str, Count]
    skipped: list[Skipped]
    notes: list[str]
    sample: Sample
    options: Options


class SettingsRecord(Record):
    learn_alpha: bool
    learn_eta: bool
    max_iter: Sweeps
    n_averaged: Sweeps
    tol: Annotated[float, Meta(ge=0, le=1.7e308)]
    seed: Annotated[int, Meta(ge=0)]
    sampler: Literal["dense", "sparse"]
    partitions: Annotated[int, Meta(ge=1, le=MAX_PARTITIONS)]
    n_starts: Starts | Literal["auto"]
    chooses_partitions: bool
    named_columns: bool
    steadies_small_corpora: bool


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
    starts_due: Starts
    start_words: TopWords
    refit_words: TopWords


class StepsRecord(Record):
    version: Annotated[int, Meta(ge=1)]
    language: str
    stop_words: list[str]
    min_length: Count
    lemmatize: bool
    terms: tuple[Term, ...]
    pairs: tuple[tuple[str, str], ...]
    too_common: list[str]
    own_tokenizer: bool
    sequences: tuple[Annotated[tuple[Word, ...], Meta(min_length=2, max_length=LONGEST_WORD)], ...]
    wanted: list[str]
    replacements: tuple[tuple[str, str | None], ...]
    is_segmented: bool
    is_turkish: bool
    negations: str | None
    is_japanese: bool
    dictionary: tuple[tuple[Term, Annotated[int, Meta(ge=0, le=10**12)] | None, str | None], ...]
    repeated: tuple[str, ...]
    tags: list[str]


class KeywordsRecord(Record):
    by_topic: dict[
        str, Annotated[tuple[Count, ...], Meta(min_length=1)]
    ]  # places in the vocabulary
    weight: Annotated[float, Meta(gt=0, le=MAX_WEIGHT)]


class RefinementRecord(Record):
    labels: dict[str, str]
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


class HistoryRecord(Record):
    stages: Annotated[tuple[StageRecord, ...], Meta(min_length=1)]
    refinements: tuple[RefinementRecord, ...]
    columns: tuple[str, ...] | None
    began_from_model: bool


class ChecksRecord(Record):
    cooccurrence: Finite
    n_led: tuple[Count, ...]


class ModelRecord(Record):
    """model.json"""

    topics: Annotated[int, Meta(ge=1, le=MAX_TOPICS)]
    names: dict[str, str]
    eta: Finite | None
    settings: SettingsRecord
    run: RunRecord
    text_steps: StepsRecord | None
    summary: Facts | None
    coherence: dict[str, list[Finite]] | None
    checks: ChecksRecord | None
    withholds_documents: bool
    keywords: KeywordsRecord
    history: HistoryRecord


class PartsRecord(Record):
    """parts.json"""

    owners: Annotated[tuple[Count, ...], Meta(max_length=MAX_TOPICS)]
    alpha: list[Finite]
    keywords: KeywordsRecord


class DocumentsRecord(Record):
    """documents.json"""

    ids: list[int | str]
    excerpts: list[str] | None
    text_blocks: list[tuple[Count, Count, Count, Count]]  # rows, characters, bytes, and compressed
    facts: Facts
