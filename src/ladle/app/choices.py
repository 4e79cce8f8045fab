"""What a user has chosen on the screens, and the library's arguments for it."""

from typing import Any

from msgspec import Struct, field, structs

from ladle.options.reading import ReadOptions


class Reading(Struct, frozen=True):
    """None leaves the choice to Ladle."""

    text: tuple[str, ...] = ()
    id: str | None = None
    sheet: str | None = None
    format: str | None = None
    encoding: str | None = None
    split: int | None = None
    language: str | None = None

    def options(self) -> ReadOptions:
        return ReadOptions(
            **{name: value for name, value in structs.asdict(self).items() if name != "language"}
        )

    def changed(self, **changes: Any) -> "Reading":
        """Return it with changes. Another sheet, format or encoding resets the columns."""
        new = structs.replace(self, **changes)
        if (new.sheet, new.format, new.encoding) == (self.sheet, self.format, self.encoding):
            return new
        return structs.replace(new, text=(), id=None)


class Words(Struct):
    struck: list[str] = []
    terms: list[str] = []
    synonyms: dict[str, str] = {}
    pos: list[str] = []
    lemmatize: bool = False
    phrases: bool = False
    drop_duplicates: bool = False
    drop_repeated: bool = False
    min_df: int | None = None


class Fitting(Struct):
    """As it was typed, so that a mistake is kept until it is mended."""

    k: str = ""  # blank leaves it to Ladle
    candidates: str = "5, 10, 20, 40"
    keywords: str = ""
    labels: str = ""
    encoder: bool = False
    seed: str = "0"


class Changes(Struct):
    """Changes to a version that wait to be applied. `key` tells which topics they are for."""

    key: str = ""
    names: dict[int, str] = {}
    merge: list[list[int]] = []
    split: list[int] = []
    drop: list[str] = []

    def edits(self) -> dict[str, Any]:
        """Return the changes as arguments of `LDA.refine`."""
        return {"merge": self.merge, "split": self.split, "drop_words": self.drop}

    def __bool__(self) -> bool:
        return bool(self.names or self.merge or self.split or self.drop)


class Choices(Struct):
    reading: Reading = field(default_factory=Reading)
    words: Words = field(default_factory=Words)
    fitting: Fitting = field(default_factory=Fitting)
    changes: dict[str, Changes] = {}  # by version

    def text_options(self) -> dict[str, Any]:
        """Return the arguments for `Corpus.read`. The user's terms replace learned phrases."""
        given = structs.asdict(self.words)
        given["extra_stop_words"] = given.pop("struck")
        given["phrases"] = given.pop("terms") or given["phrases"]
        given["language"] = self.reading.language
        return {name: value for name, value in given.items() if value}
