"""What a user has chosen on the screens, and the library's arguments for it."""

from typing import Any

from msgspec import Struct, field, structs

from ladle.readers.common import ReadOptions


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
        return ReadOptions(list(self.text), self.id, self.sheet, self.format, self.encoding)

    def changed(self, **changes: Any) -> "Reading":
        """Another sheet, format or encoding may have other columns, so those are found again."""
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

    k: str = "10"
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
        """As `LDA.refine` takes them."""
        return {"merge": self.merge, "split": self.split, "drop_words": self.drop}

    def __bool__(self) -> bool:
        return bool(self.names or self.merge or self.split or self.drop)


class Choices(Struct):
    reading: Reading = field(default_factory=Reading)
    words: Words = field(default_factory=Words)
    fitting: Fitting = field(default_factory=Fitting)
    changes: dict[str, Changes] = {}  # by version

    def text_options(self) -> dict[str, Any]:
        """As `Corpus.read` takes them. Phrases are not learned beside the user's own terms."""
        words = self.words
        given = {
            "language": self.reading.language,
            "extra_stop_words": words.struck,
            "phrases": words.terms or words.phrases,
            "synonyms": words.synonyms,
            "pos": words.pos,
            "lemmatize": words.lemmatize,
            "drop_duplicates": words.drop_duplicates,
            "drop_repeated": words.drop_repeated,
            "min_df": words.min_df,
        }
        return {name: value for name, value in given.items() if value}
