"""Flags, and groups of them that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ladle.options.fitting import OPTIONS
from ladle.options.text import TEXT_OPTIONS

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
MovedEncoder = Annotated[
    str | None, Option("--encoder", help="The folder of the model's encoder, if it has moved.")
]
NewVectors = Annotated[
    Path | None,
    Option(help="An .npy file of the new documents' vectors, if the model was given its own."),
]
AtRandom = Annotated[
    bool, Option("--at-random", help="You drew the coded rows at random, so they correct counts.")
]
Themes = Annotated[
    int | None, Option("--themes", help="Read the model as this many themes, each a sum of topics.")
]
Seed = Annotated[int, Option(help=OPTIONS["random_state"].help)]


@dataclass(frozen=True)
class Display:
    json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress.")] = False


@dataclass(frozen=True)
class Steering:
    keywords: Annotated[
        Path | None,
        Option(help="A file of 'name: word, word' lines, or a table: the first topics."),
    ] = None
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
        list[str] | None,
        Option(
            help="A column of codes, blank where a row is uncoded, or several columns of 0 and "
            "1. They are the first topics."
        ),
    ] = None
    at_random: AtRandom = False
    covariates: Annotated[
        list[str] | None, Option(help="Columns that each document's prior depends on, as a,b.")
    ] = None
    start: Annotated[
        Path | None, Option("--from", help="A model whose topics, numbers and names to start from.")
    ] = None


@dataclass(frozen=True)
class Edits:
    merge: Annotated[list[str] | None, Option(help="Topics to merge into one, such as 3,7.")] = None
    split: Annotated[list[str] | None, Option(help="A topic to split into two.")] = None
    drop_words: Annotated[list[str] | None, Option(help="A file or a,list of words to remove.")] = (
        None
    )
    synonyms: Annotated[str | None, Option(help=TEXT_OPTIONS["synonyms"].help)] = None


@dataclass(frozen=True)
class Running:
    jobs: Jobs = -1
    cluster: Cluster = None
    no_documents: NoDocuments = False
    force: Force = False
