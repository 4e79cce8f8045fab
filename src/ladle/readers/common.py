"""What readers take and give."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from ladle.errors import LadleError
from ladle.locales import Message, say
from ladle.options.reading import ReadOptions

if TYPE_CHECKING:
    from ladle.readers.decoding import TextFile


@dataclass
class Findings:
    """What reading decided and left out, so that none of it is silent."""

    formats: list[str] = field(default_factory=list)
    encodings: list[str] = field(default_factory=list)
    text_columns: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)  # all that there were to choose from
    blank_rows: int = 0
    skipped: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def skip(self, name: str, reason: Message) -> None:
        self.skipped.append({"file": name, "reason": reason})

    def extend(self, other: "Findings") -> None:
        for name, theirs in vars(other).items():
            setattr(self, name, getattr(self, name) + theirs)


class File(NamedTuple):
    """A plain file on disk, unpacked if it came packed."""

    path: Path
    name: str  # as the user knows it, without .gz
    origin: Path  # where it came from, for files that lie beside it
    beside: tuple[Path, ...] = ()  # that hold the rest of its texts

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def text(self, options: ReadOptions, findings: Findings) -> "TextFile":
        from ladle.readers.decoding import TextFile

        text = TextFile(self.path, self.name, options.encoding)
        if text.is_binary:
            raise UnreadableError(self.name, say("is not text, nor a format that Ladle knows."))
        findings.encodings.append(text.encoding)
        return text


class UnreadableError(LadleError):
    """A file that, among others in a folder, is skipped and listed."""

    def __init__(self, name: str, problem: Message) -> None:
        super().__init__("{name} {problem}", name=name, problem=problem)
        self.name, self.problem = name, problem

    def __reduce__(self) -> tuple[type[Self], tuple[str, Message]]:
        return type(self), (self.name, self.problem)


class Document(NamedTuple):
    text: str
    id: str | None = None
    fields: dict[str, str] = {}  # noqa: RUF012 - never written to


Documents = Iterator[Document]
