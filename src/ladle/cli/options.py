"""Flags, and groups of them that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Files or folders; - is standard input.")
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A model.ladle file.")]
Output = Annotated[Path, Option("--output", "-o", help="Where to write.")]
Force = Annotated[bool, Option("--force", help="Overwrite what is there.")]
NoDocuments = Annotated[
    bool, Option("--no-documents", help="Keep the documents out of the model and the report.")
]
Jobs = Annotated[int, Option(help="Cores to use; -1 is all. It doesn't change the result.")]
Cluster = Annotated[str | None, Option(help="A Dask scheduler's address, or 'local'.")]
Synonyms = Annotated[
    str | None, Option(help="A file of 'word -> stand-in' lines, or a list such as tv=television.")
]
Controls = Annotated[list[str] | None, Option(help="Columns to hold equal, as year,region.")]
ClusterBy = Annotated[
    str, Option(help="A column whose values are independent, such as the author; or none.")
]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="For dates such as 03/04/2021.")
]
TableOrFigure = Annotated[
    Path | None,
    Option(
        "--output", "-o", help="A .csv, .xlsx or .parquet table, or a .png, .svg or .pdf figure."
    ),
]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]


@dataclass(frozen=True)
class Display:
    json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress.")] = False


@dataclass(frozen=True)
class Reading:
    text: Annotated[list[str] | None, Option(help="The text column, or several to join.")] = None
    id: Annotated[str | None, Option(help="The id column.")] = None
    sheet: Annotated[str | None, Option(help="A workbook's sheet.")] = None
    format: Annotated[
        str | None,
        Option(help="csv, excel, json, parquet, lines, document, mail, ris, ldac, uci, ..."),
    ] = None
    encoding: Annotated[str | None, Option(help="Such as utf-8, cp1252 or gb18030.")] = None
    vocabulary: Annotated[
        Path | None, Option(help="The words of a count file, one on each line.")
    ] = None
    split: Annotated[
        int | None, Option(help="Cut long documents into passages of about this many words.")
    ] = None


@dataclass(frozen=True)
class Words:
    language: Annotated[str | None, Option(help="Such as en or zh; found if left out.")] = None
    stop_words: Annotated[
        str | None, Option(help="A file or a,list to replace the usual ones; or none.")
    ] = None
    extra_stop_words: Annotated[
        list[str] | None, Option(help="A file or a,list to remove as well.")
    ] = None
    min_length: Annotated[
        int | None, Option(help="The fewest characters in a word; 2 if left out.")
    ] = None
    min_df: Annotated[
        str | None, Option(help="Keep words in at least this many documents, or this share.")
    ] = None
    max_df: Annotated[
        str | None, Option(help="Keep words in at most this many documents, or this share.")
    ] = None
    max_features: Annotated[
        int | None, Option(help="Keep only this many of the commonest words.")
    ] = None
    phrases: Annotated[bool, Option("--phrases", help="Learn phrases such as new_york.")] = False
    terms: Annotated[str | None, Option(help="A file or a,list of your own phrases and names.")] = (
        None
    )
    lemmatize: Annotated[bool, Option("--lemmatize", help="Count a word's forms as one.")] = False
    synonyms: Synonyms = None
    negations: Annotated[
        bool | None,
        Option(
            "--negations/--no-negations", help="Join a negation to the next word; on for Chinese."
        ),
    ] = None
    drop_duplicates: Annotated[
        bool, Option("--drop-duplicates", help="Keep only the first copy of a text.")
    ] = False
    drop_repeated: Annotated[
        bool, Option("--drop-repeated", help="Leave out lines that many texts repeat, as footers.")
    ] = False
    pos: Annotated[
        str | None, Option(help="For Chinese, the parts of speech to keep, as noun,verb.")
    ] = None


@dataclass(frozen=True)
class Steering:
    keywords: Annotated[
        Path | None,
        Option(help="A file of 'name: word, word' lines, or a table: the first topics."),
    ] = None
    keyword_weight: Annotated[float, Option(help="How firmly keywords hold their topics.")] = 1.0
    earlier: Annotated[
        Path | None, Option("--from", help="A model whose topics, numbers and names to start from.")
    ] = None


@dataclass(frozen=True)
class Edits:
    merge: Annotated[list[str] | None, Option(help="Topics to make one, as 3,7.")] = None
    split: Annotated[list[str] | None, Option(help="A topic to make two.")] = None
    drop_words: Annotated[list[str] | None, Option(help="A file or a,list of words to remove.")] = (
        None
    )
    synonyms: Synonyms = None


@dataclass(frozen=True)
class Fitting:
    seed: Seed = 0
    sweeps: Annotated[
        int | None, Option(help="Run exactly this many sweeps, with no stopping rule.")
    ] = None
    max_sweeps: Annotated[
        int | None, Option(help="The most sweeps under the stopping rule; 1000 if left out.")
    ] = None
    tol: Annotated[
        float | None,
        Option(help="Burn-in ends below this change in log joint per token and sweep."),
    ] = None
    averaged: Annotated[
        int | None, Option(help="How many states the estimates average; 50 if left out.")
    ] = None
    alpha: Annotated[
        str | None, Option(help="Fix the document-topic prior: a number, or one,per,topic.")
    ] = None
    eta: Annotated[
        str | None, Option(help="Fix the topic-word prior; or per-word, to learn one for each.")
    ] = None
    starts: Annotated[
        str, Option(help="Short chains that the search for topics crosses; 0 starts at random.")
    ] = "auto"
    sampler: Annotated[str, Option(help="dense suits few topics, and sparse many.")] = "auto"
    partitions: Annotated[
        str, Option(help="How many threads can share the work. Part of the result.")
    ] = "auto"
    jobs: Jobs = -1


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Typer sees a flag for each field of a dataclass parameter; the command gets it whole."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for parameter in inspect.signature(command).parameters.values():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        grouped = {
            name: kind(**{f.name: values.pop(f.name) for f in fields(kind)})
            for name, kind in groups.items()
        }
        command(**values, **grouped)

    by_name = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
    vars(flat)["__signature__"] = inspect.Signature(by_name)
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat
