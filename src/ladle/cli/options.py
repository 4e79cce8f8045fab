"""Flags, and groups of them that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, make_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ladle.core.options import DEFAULTS, OPTIONS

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
    str, Option(help="A column of units that are independent, such as authors; or none.")
]
DayFirst = Annotated[
    bool | None, Option("--day-first/--month-first", help="For dates such as 03/04/2021.")
]
Period = Annotated[str | None, Option(help="day, month, quarter, year, decade or century.")]
Periods = Annotated[
    str | None, Option(help="Periods, as 2015-2017,2018-2020; or how many of similar size.")
]
Weights = Annotated[str | None, Option(help="A column of survey weights.")]
Language = Annotated[
    str | None, Option(help="Write in en, zh or zh-Hant. The default follows the corpus.")
]
Show = Annotated[
    list[str] | None,
    Option(help="Metadata that a page or Word file leaves out by default, as name,email; or id."),
]
TableOrFigure = Annotated[
    Path | None,
    Option(
        "--output", "-o", help="A .csv, .xlsx or .parquet table, or a .png, .svg or .pdf figure."
    ),
]
NewVectors = Annotated[
    Path | None,
    Option(help="An .npy file of the new documents' vectors, if the model was given its own."),
]
Seed = Annotated[int, Option(help=OPTIONS["random_state"].help)]


def _flag_for(name: str) -> Any:
    option, default = OPTIONS[name], getattr(DEFAULTS, name)
    help = option.help if default is None else f"{option.help} The default is {default}."
    return Annotated[str | None, Option(option.flag, help=help, metavar="VALUE")]


KeywordWeight: Any = _flag_for("keyword_weight")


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
    encoding: Annotated[
        str | None, Option(help="The encoding, such as utf-8, cp1252 or gb18030.")
    ] = None
    vocabulary: Annotated[
        Path | None, Option(help="The words of a count file, one on each line.")
    ] = None
    split: Annotated[
        int | None, Option(help="Cut long documents into passages of about this many words.")
    ] = None


@dataclass(frozen=True)
class Words:
    language: Annotated[
        str | None, Option(help="The language, such as en or zh. The default is to detect it.")
    ] = None
    stop_words: Annotated[
        str | None, Option(help="Your own stop words, as a file or a,list; or none.")
    ] = None
    extra_stop_words: Annotated[
        list[str] | None, Option(help="More stop words, as a file or a,list.")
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
            "--negations/--no-negations",
            help="Join a negation to the next word. This is the default for Chinese.",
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
    keyword_weight: KeywordWeight = None
    encoder: Annotated[
        str | None,
        Option(
            metavar="[NAME]",
            help="Use the texts' meaning, which helps with short ones. Alone, it downloads a small "
            "multilingual model once; or name a sentence-transformers model or folder.",
        ),
    ] = None
    vectors: Annotated[
        Path | None,
        Option(help="Your own vectors as an .npy file, or a model.ladle of the same texts."),
    ] = None
    labels: Annotated[
        str | None,
        Option(help="A column of codes, blank where a row is uncoded: the first topics."),
    ] = None
    covariates: Annotated[
        list[str] | None, Option(help="Columns that each document's prior depends on, as a,b.")
    ] = None
    earlier: Annotated[
        Path | None, Option("--from", help="A model whose topics, numbers and names to start from.")
    ] = None


@dataclass(frozen=True)
class Edits:
    merge: Annotated[list[str] | None, Option(help="Topics to merge into one, such as 3,7.")] = None
    split: Annotated[list[str] | None, Option(help="A topic to split into two.")] = None
    drop_words: Annotated[list[str] | None, Option(help="A file or a,list of words to remove.")] = (
        None
    )
    synonyms: Synonyms = None


@dataclass(frozen=True)
class Running:
    jobs: Jobs = -1
    cluster: Cluster = None
    no_documents: NoDocuments = False
    force: Force = False


@dataclass(frozen=True)
class _FixedLength:
    sweeps: Annotated[
        int | None, Option(help="Run exactly this many sweeps, with no stopping rule.")
    ] = None


# `Fitting` has a flag for each fit option, under its name in Python. `Steering` has the other one.
if TYPE_CHECKING:
    Fitting = _FixedLength
else:
    Fitting = make_dataclass(
        "Fitting",
        [(name, _flag_for(name), None) for name in OPTIONS if name != "keyword_weight"],
        bases=(_FixedLength,),
        frozen=True,
    )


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
