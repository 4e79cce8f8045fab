"""What a user has chosen on the screens, and the library's arguments for it."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field, structs

from ladle.app.folders import inside
from ladle.options.reading import LAST_HEADER_ROW, ReadOptions
from ladle.readers.formats.registry import TABLES
from ladle.text.no_answer import OFF


class Reading(Struct, frozen=True):
    """None leaves the choice to Ladle. No choice here ever resets another."""

    text: tuple[str, ...] = ()
    id: str | None = None
    sheet: str | None = None
    format: str | None = None
    encoding: str | None = None
    split: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    language: str | None = None
    header: Annotated[int, Meta(ge=0, le=LAST_HEADER_ROW)] | None = None
    separate: bool = False
    vocabulary: str | None = None  # a file, by its path in the project

    def options(self, project: Path = Path()) -> ReadOptions:
        given = structs.asdict(self)
        del given["language"]
        if self.format not in (None, *TABLES):  # the columns wait for a format that has some
            given |= {"text": (), "id": None}
        given["separate"] = self.separate and len(self.text) > 1
        given["vocabulary"] = self.vocabulary and inside(project, project / self.vocabulary)
        return ReadOptions(**given)


class Words(Struct):
    struck: list[str] = []
    terms: list[str] = []
    synonyms: dict[str, str] = {}
    pos: list[str] = []
    lemmatize: bool = False
    phrases: bool = False
    drop_duplicates: bool = False
    drop_repeated: bool = False
    min_df: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    kept: list[str] = []
    no_answer: list[str] = []
    reads_placeholders: bool = False  # such as N/A, as answers


class Fitting(Struct):
    """As it was typed, so that a mistake is kept until it is mended."""

    k: str = ""  # blank leaves it to Ladle
    candidates: str = "5, 10, 20, 40"
    keywords: str = ""
    labels: str = ""
    encoder: bool = False
    seed: str = "0"
    is_offline: bool = False  # the app chose the encoder, so nobody agreed to a download


class Showing(Struct):
    """How results are shown and passed on."""

    dayfirst: bool | None = None
    columns: list[str] = []  # that the report and the Word file disclose
    language: str = ""
    without_documents: bool = False


class Name(Struct):
    """A name of a topic or a theme. See project_names.py."""

    text: str
    words: list[str]  # its topic's top words, by which it is found in another fit
    places: dict[str, list[int]] = {}  # by model, the topic or the theme's topics


class Loss(Struct):
    """What a change took away, so that it can be put back."""

    what: str  # as the user would know it
    choices: dict[str, Any] = {}  # a part of `Choices`
    codes: dict[str, str] = {}  # with their descriptions


class Changes(Struct):
    """Changes to a version that wait to be applied. `key` tells which topics they are for."""

    key: str = ""
    names: dict[int, str] = {}  # only in a project of release 0.1.0
    merge: list[list[int]] = []
    split: list[int] = []
    drop: list[str] = []

    def edits(self) -> dict[str, Any]:
        """Return the changes as arguments of `LDA.refine`."""
        return {"merge": self.merge, "split": self.split, "drop_words": self.drop}

    def __bool__(self) -> bool:
        return bool(self.merge or self.split or self.drop)


class Choices(Struct):
    reading: Reading = field(default_factory=Reading)
    words: Words = field(default_factory=Words)
    fitting: Fitting = field(default_factory=Fitting)
    changes: dict[str, Changes] = {}  # by version
    showing: Showing = field(default_factory=Showing)
    drafts: dict[str, str] = {}  # by field, what was typed and not yet used
    names: dict[int, Name] = {}
    stored_names: dict[str, dict[str, str]] = {}  # by model, those that its file last had
    levels: dict[str, int] = {}  # by model, its number of themes
    losses: list[Loss] = []  # the latest last
    begins_at_once: bool = False  # the first fit starts as soon as nothing is unclear

    def text_options(self) -> dict[str, Any]:
        """Return the arguments for `Corpus.read`. The user's terms replace learned phrases."""
        given = structs.asdict(self.words)
        given["extra_stop_words"] = ["_".join(entry.split()) for entry in given.pop("struck")]
        given["keep_words"] = given.pop("kept")
        # Only in lower case does "none" turn the built-in ones off.
        given["no_answer"] = [
            text.capitalize() if text == OFF else text for text in given["no_answer"]
        ]
        given["no_answer"] += [OFF] if given.pop("reads_placeholders") else []
        given["phrases"] = given.pop("terms") or given["phrases"]
        given["language"] = self.reading.language
        return {name: value for name, value in given.items() if value}
